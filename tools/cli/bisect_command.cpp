#include "fuzz/bisect/installed_halide.h"
#include "fuzz/campaign/standalone.h"
#include "fuzz/oracle/built_pipeline.h"
#include "tools/cli/bisect_report.h"
#include "tools/cli/interposition.h"
#include "tools/cli/output.h"
#include "tools/cli/setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

// A finding is a case file, or the program that was written beside one.
fs::path source_of(const fs::path &finding, const fs::path &work) {
    if (finding.extension() == ".cpp") {
        read_file(finding);
        return finding;
    }
    const fuzz::CaseFile file = fuzz::read_case(finding);
    if (const auto *pipeline = std::get_if<fuzz::PipelineCase>(&file.tried);
        pipeline != nullptr && pipeline->is_sanitized) {
        fuzz::set_sanitizer_mode(fuzz::sanitizer_mode);
    }
    write_file(work / "finding.cpp", fuzz::standalone_program({{}, file, {}}));
    return work / "finding.cpp";
}

// "good", "bad" or "skipped", and why.
std::pair<std::string, std::string> try_version(
    const fs::path &folder, const fs::path &source, const fs::path &work, std::chrono::seconds limit) try {
    if (const std::string errors = InstalledHalide::in(folder).build(source, work / "finding");
        !errors.empty()) {
        return {"skipped", "it does not build:\n" + errors};
    }
    const Ending ending = run_within({work / "finding"}, limit, Streams::captured);
    std::string said = ending.output.substr(0, ending.output.find_last_not_of('\n') + 1);
    said = said.substr(said.rfind('\n') + 1).substr(0, 300);
    // That is how a finding's program says that Halide rejected its run.
    constexpr int rejected = 2;
    return {
        ending.status == 0 ? "good"
        : ending.status == rejected
            ? "skipped"
            : "bad",
        ending.has_timed_out  ? "it ran past the time limit"
        : ending.status > 128 ? "it " + describe_status(ending.status)
                              : said};
} catch (const std::invalid_argument &error) {
    return {"skipped", error.what()};
}

ExitCode across_versions(const CommonArguments &common, const BisectArguments &arguments) {
    const TemporaryFolder work;
    const fs::path source = source_of(arguments.words.front(), work.path());
    Json versions = Json::array();
    Json first_bad;
    bool has_good = false;
    for (const std::string &folder : arguments.halides) {
        const auto [verdict, detail] =
            try_version(folder, source, work.path(), std::chrono::seconds(arguments.timeout));
        first_bad = first_bad.is_null() && verdict == "bad" ? Json(folder) : first_bad;
        has_good |= verdict == "good";
        versions.push_back({{"halide", folder}, {"verdict", verdict}, {"detail", detail}});
        if (!common.json) {
            fmt::print("{:<7} {}: {}\n", verdict, folder, detail);
            std::fflush(stdout);
        }
    }
    if (common.json) {
        print_json({{"format", 1}, {"versions", versions}, {"first_bad", first_bad}});
    } else if (!first_bad.is_null()) {
        fmt::print("The first bad one is {}\n", first_bad.get<std::string>());
    }
    return !first_bad.is_null() ? ExitCode::finding
           : has_good           ? ExitCode::all_holds
                                : ExitCode::cannot_be_built;
}

BisectionOptions options_of(const BisectArguments &arguments) {
    BisectionOptions options{.repeat = arguments.repeat, .limit = std::chrono::seconds(arguments.timeout)};
    try {
        options.fails_if =
            arguments.fails_if.empty() ? std::nullopt : std::optional(std::regex(arguments.fails_if));
    } catch (const std::regex_error &error) {
        throw BadInput(std::string("--fails-if: ") + error.what());
    }
    if (isatty(STDERR_FILENO) != 0) {
        options.progress = [](size_t run) { fmt::print(stderr, "Run {}\r", run); };
    }
    return options;
}

} // namespace

ExitCode run_bisect(const CommonArguments &common, const BisectArguments &arguments) {
    if (!arguments.is_command && arguments.words.size() > 1) {
        throw BadInput("bisect takes one finding, or a command after --");
    }
    if (!arguments.halides.empty()) {
        return arguments.is_command
                   ? throw BadInput("--halide takes a finding, and not a command")
                   : across_versions(common, arguments);
    }
    const BisectionOptions options = options_of(arguments);
    const TemporaryFolder work;
    std::vector<std::string> command = arguments.words;
    if (!arguments.is_command) {
        command = {work.path() / "finding"};
        if (const std::string errors =
                InstalledHalide::own().build(source_of(arguments.words[0], work.path()), command[0]);
            !errors.empty()) {
            throw BadInput(arguments.words[0] + " does not build:\n" + errors);
        }
    }
    interpose(arguments.engine);
    const Bisection found = bisect(command, options);
    if (found.result == Bisection::Result::no_queries) {
        throw BadInput(
            no_query_from(arguments.words[0]) + (found.stock_fails() ? "; it " + found.with_stock : ""));
    }
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    print_bisection(found, {*cache, common.resources != 0 ? common.resources : check_resources}, common.jobs,
                    arguments.folder, common.json);
    return exit_code(
        found.result == Bisection::Result::found, found.result != Bisection::Result::passes_with_both);
}

} // namespace boundsmith
