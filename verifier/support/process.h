// Work done in another process.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace boundsmith {

struct Finished {
    // As a shell gives it: 128 plus the number of a signal that ended the program.
    int status = 0;
    std::string out;
    std::string err;
};

// Runs a program from the PATH, with no shell. Throws std::system_error if it cannot be started.
Finished run_program(const std::vector<std::string> &command, const std::string &input = "");

// Runs a program on this process's own streams, and passes on the signals that are sent to this process.
// Gives its status as waitpid does.
int run_in_foreground(const std::vector<std::string> &command, bool output_to_errors = false);
int as_a_shell_does(int status);

enum class Streams : uint8_t { inherited, output_to_errors, captured };

struct Ending {
    // As in Finished.
    int status = 0;
    bool has_timed_out = false;
    // Both streams, if they are captured.
    std::string output;
};

// The same, but at the limit, or when the budget ends, the program is killed with all that it started. If its
// streams are captured, a signal to this process kills them and throws std::system_error.
Ending run_within(const std::vector<std::string> &command, std::chrono::seconds limit, Streams streams);

// Whether all that such a program left running has ended within this time.
bool wait_for_orphans(std::chrono::seconds limit);

// "exited with status 1", or "was killed by SIGSEGV".
std::string describe_status(int status);

// For calls into Halide that may never return, or may crash. Gives nothing if either happens.
// No other thread may be running.
std::optional<std::string> in_isolation(std::chrono::seconds limit, const std::function<std::string()> &work);

class MemoryFile;

// A program that answers each line on its standard input with one on its standard output. It is in a
// process group of its own, so the terminal's signals pass it by.
class Conversation {
public:
    // The program gets `shared` as descriptor 3.
    Conversation(const std::vector<std::string> &command, int shared);
    Conversation(const Conversation &) = delete;
    Conversation &operator=(const Conversation &) = delete;
    ~Conversation();

    // Nothing if the program ends first, or if `is_patient`, which is asked ten times a second, says no.
    std::optional<std::string> ask(const std::string &line, const std::function<bool()> &is_patient);
    std::chrono::nanoseconds processor_time() const;
    // Kills it if need be. `err` is what it printed since the last question.
    Finished end();

private:
    std::unique_ptr<MemoryFile> err_;
    int socket_ = -1;
    pid_t child_ = 0;
};

} // namespace boundsmith
