// A process that tries cases, as its campaign sees it. A crash or a hang there is an outcome here.
#pragma once

#include "fuzz/campaign/examiner.h"
#include "verifier/support/process.h"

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

inline WorkerOptions optimizing(WorkerOptions options) {
    options.optimize = true;
    return options;
}

struct Stopped {};

class Worker final : public Examiner {
public:
    // This process's environment must preload the front library.
    explicit Worker(WorkerOptions options);
    Worker(const Worker &) = delete;
    Worker &operator=(const Worker &) = delete;
    ~Worker() override;

    // Throws std::invalid_argument if the target has none.
    std::string devices();
    std::vector<Outcome> judge(const std::vector<Case> &cases, const Setting &setting, Reply *seen) override;
    // Adds the engine's coverage and its counts to `seen`.
    void try_expressions(Request request, Reply &seen);
    Reply ask_about(Request request, const Case &tried) override;

    // The reply's text, which is empty if the process dies.
    std::string text_for(const Request &request);

    void retire() override { process_.reset(); }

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
