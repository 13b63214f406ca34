// Work done in another process.
#pragma once

#include <chrono>
#include <functional>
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
int run_in_foreground(const std::vector<std::string> &command);

// For calls into Halide that may never return, or may crash. Gives nothing if either happens.
// No other thread may be running.
std::optional<std::string> in_isolation(std::chrono::seconds limit, const std::function<std::string()> &work);

} // namespace boundsmith
