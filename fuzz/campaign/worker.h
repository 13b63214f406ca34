// A process that tries cases, as its campaign sees it. A crash or a hang there is an outcome here.
#pragma once

#include "fuzz/campaign/messages.h"
#include "verifier/process.h"

namespace boundsmith::fuzz {

struct WorkerOptions {
    std::string target = "host";
    // Whether LLVM's optimizer runs, as it does for users.
    bool optimize = false;
    // For one step of one case.
    std::chrono::seconds limit{30};
    // While this says yes, every call throws Stopped.
    std::function<bool()> should_stop = [] { return false; };
};

struct Stopped {};

class Worker {
public:
    // This process's environment must preload the front library.
    explicit Worker(WorkerOptions options);
    Worker(const Worker &) = delete;
    Worker &operator=(const Worker &) = delete;
    ~Worker();

    // Throws std::invalid_argument if the target has none.
    std::string devices();
    // These two add the engine's coverage and their counts to `seen`.
    std::vector<Outcome> judge(const std::vector<Case> &cases, bool stock, Reply *seen = nullptr);
    void try_expressions(Request request, Reply &seen);
    // For a request about one case. The reply has one outcome.
    Reply ask_about(Request request, const Case &tried);

    // The reply's text, which is empty if the process dies.
    std::string text_for(const Request &request);

    // The next request gets a new process.
    void retire() { process_.reset(); }

private:
    // Gives how the process died, if it does.
    std::variant<Reply, Outcome> ask(const Request &request);

    WorkerOptions options_;
    int shared_;
    Whereabouts *whereabouts_;
    std::optional<Conversation> process_;
    size_t requests_ = 0;
};

} // namespace boundsmith::fuzz
