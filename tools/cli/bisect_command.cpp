#include "fuzz/campaign/standalone.h"
#include "fuzz/oracle/built_pipeline.h"
#include "tools/cli/bisect_report.h"
#include "tools/cli/interposition.h"
#include "tools/cli/output.h"
#include "tools/cli/setup.h"
#include "tools/cli/versions_command.h"
#include "verifier/support/installed_halide.h"

#include <fmt/format.h>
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
    if (arguments.words.empty() || (!arguments.is_command && arguments.words.size() > 1)) {
        throw BadInput("bisect takes one finding, or a command after --");
    }
    const BisectionOptions options = options_of(arguments);
    const TemporaryFolder work;
    if (!arguments.halides.empty()) {
        return run_across_versions(
            common, arguments, options,
            arguments.is_command ? std::nullopt : std::optional(source_of(arguments.words[0], work.path())));
    }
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
