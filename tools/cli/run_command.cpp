#include "src/sanitizer/mode.h"
#include "tools/cli/interposition.h"
#include "tools/cli/sanitizer_report.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <iostream>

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

// Empty if nothing is to be sanitized.
std::string sanitizer_mode(const std::string &flag) {
    if (!flag.empty()) {
        setenv(sanitizer::mode_variable, flag.c_str(), 1);
    }
    if (!sanitizer::is_asked_for()) {
        return "";
    }
    std::string mode = Halide::Internal::get_env_variable(sanitizer::mode_variable);
    if (!sanitizer::mode_named(mode)) {
        throw BadInput(fmt::format(
            "{} is '{}', but must be {}", flag.empty() ? sanitizer::mode_variable : "--sanitize", mode,
            sanitizer::mode_choices));
    }
    return mode;
}

struct RunOutcome {
    int status;
    Json faults = Json::array();
    // Why each pipeline that was not sanitized could not be.
    std::set<std::string> unchecked{};
};

RunOutcome run_sanitized(const std::vector<std::string> &command, bool prints_json) {
    const TemporaryFolder folder;
    const std::filesystem::path file = std::filesystem::absolute(folder.path() / "faults");
    write_file(file, "");
    setenv(sanitizer::faults_variable, file.c_str(), 1);
    RunOutcome ending{run_in_foreground(command, prints_json)};
    std::tie(ending.faults, ending.unchecked) = read_faults(file);
    return ending;
}

// A pipeline that is compiled again has the same ones again.
void print_fall_backs(const Tally &tally) {
    const uint64_t kept = std::min<uint64_t>(tally.fall_back_count, tally.fall_backs.size());
    std::set<std::string_view> printed;
    for (const Tally::Line &line : std::span(tally.fall_backs).first(kept)) {
        if (printed.insert(line.data()).second) {
            fmt::print(stderr, "boundsmith: fall-back: {}\n", line.data());
        }
    }
    if (tally.fall_back_count > kept) {
        fmt::print(stderr, "boundsmith: and {} more fall-backs\n", tally.fall_back_count - kept);
    }
}

} // namespace

ExitCode run_command(const CommonArguments &common, const RunArguments &arguments) {
    const std::string mode = sanitizer_mode(arguments.sanitize);
    if (common.json && mode.empty()) {
        throw BadInput("--json prints the sanitizer's faults, so it needs --sanitize");
    }
    const Tally &tally = interpose(arguments.engine);
    const auto [status, faults, unchecked] =
        mode.empty() ? RunOutcome{run_in_foreground(arguments.command)}
                     : run_sanitized(arguments.command, common.json);
    if (arguments.stats) {
        fmt::print(stderr, "boundsmith: {} answered {} queries in {:.6f} s\n",
                   arguments.engine.engine == "stock" ? "stock Halide" : "the engine", tally.queries.load(),
                   static_cast<double>(tally.nanoseconds) / 1e9);
        print_fall_backs(tally);
    }
    if (tally.queries == 0 && status == 0 && faults.empty()) {
        fmt::print(stderr, "boundsmith: {}\n", no_query_from(arguments.command.front()));
    }
    if (common.json) {
        print_json(
            {{"format", 1},
             {"engine", arguments.engine.engine},
             {"sanitize", mode},
             {"command", {{"status", as_a_shell_does(status)}, {"timed_out", false}}},
             {"queries", tally.queries.load()},
             {"faults", faults},
             {"unchecked", unchecked}});
        if (!(std::cout << std::flush)) {
            throw BadInput("cannot write to standard output");
        }
    } else if (!faults.empty()) {
        std::cerr << describe_faults(faults);
    }
    print_unchecked(unchecked);
    if (faults.empty() && unchecked.empty()) {
        end_as(status);
    }
    return exit_code(!faults.empty(), true);
}

} // namespace boundsmith
