#include "tools/cli/interposition.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

namespace boundsmith {
namespace {

[[noreturn]] void end_as(int status) {
    if (WIFSIGNALED(status)) {
        // The program's core is the one worth keeping.
        const rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
        raise(WTERMSIG(status));
    }
    std::exit(WEXITSTATUS(status));
}

} // namespace

void run_command(const RunArguments &arguments) {
    const Tally &tally = interpose(arguments.engine);
    const int status = run_in_foreground(arguments.command);
    if (arguments.stats) {
        fmt::print(stderr, "boundsmith: {} answered {} queries in {:.6f} s\n",
                   arguments.engine.engine == "stock" ? "stock Halide" : "the engine", tally.queries.load(),
                   static_cast<double>(tally.nanoseconds) / 1e9);
    }
    if (tally.queries == 0 && status == 0) {
        fmt::print(stderr, "boundsmith: {}\n", no_query_from(arguments.command.front()));
    }
    end_as(status);
}

} // namespace boundsmith
