#include "fuzz/campaign/witness_runner.h"
#include "src/sanitizer/mode.h"
#include "tools/cli/check_output.h"
#include "tools/cli/interposition.h"
#include "tools/cli/sanitizer_report.h"
#include "tools/cli/setup.h"
#include "verifier/support/budget.h"

#include <fmt/format.h>

#include <iostream>

namespace boundsmith {
namespace {

// The flags override the file.
findings::ProjectSettings settings_for(const CheckArguments &arguments) {
    findings::ProjectSettings settings = findings::ProjectSettings::read(arguments.settings);
    settings.supported.max_size = arguments.max_size ? arguments.max_size : settings.supported.max_size;
    settings.assumed = arguments.assumed.empty() ? settings.assumed : arguments.assumed;
    settings.seconds = arguments.budget ? arguments.budget : settings.seconds;
    settings.bytes = arguments.memory ? arguments.memory : settings.bytes;
    settings.baseline =
        arguments.baseline.empty() ? settings.baseline : std::filesystem::path(arguments.baseline);
    return settings;
}

// Why the command may have had more to check than was recorded. Empty if it cannot.
std::string reason_for_more(const RecordedRun &done, std::chrono::seconds limit, uint64_t lost) {
    if (must_stop()) {
        return "was stopped when " + reason_to_stop();
    }
    if (done.ending.has_timed_out) {
        return fmt::format("ran past the time limit of {} s, which --timeout sets", limit.count());
    }
    if (done.ending.status != 0) {
        return describe_status(done.ending.status);
    }
    return done.has_left_a_process ? "left a process running"
           : lost != 0             ? "lost " + counted(lost, "record")
                                   : "";
}

void warn_of_unused_names(const std::vector<std::string> &accepted,
                          const std::vector<CheckedPipeline> &pipelines) {
    std::set<std::string> unused(accepted.begin(), accepted.end());
    for (const CheckedPipeline &pipeline : pipelines) {
        for (const CallerCondition &condition : pipeline.proof.conditions) {
            unused.erase(condition.name);
            unused.erase(condition.kind);
        }
    }
    for (const std::string &name : unused) {
        fmt::print(stderr, "boundsmith: --assume {} names no condition of these pipelines\n", name);
    }
}

class CheckRun {
public:
    CheckRun(const CommonArguments &common, const CheckArguments &arguments)
        : common_(common), arguments_(arguments) {
        // What is proved is the pipeline as it will ship.
        unsetenv(sanitizer::mode_variable);
    }

    ExitCode of_a_command() {
        const Tally &tally = interpose(arguments_.engine);
        const std::chrono::seconds limit(arguments_.timeout);
        const RecordedCommand recorder(arguments_.command);
        const RecordedRun done = recorder.run(
            {.depth = arguments_.pipeline ? Orders::Depth::lowerings : Orders::Depth::check,
             .stock = stock_,
             .judges_stock = stock_},
            limit, common_.json ? Streams::output_to_errors : Streams::inherited);
        const std::string &name = arguments_.command.front();
        const std::set<std::filesystem::path> lowerings = recorded_lowerings(recorder.folder());
        const uint64_t kept = done.lines + lowerings.size();
        const std::string end = reason_for_more(done, limit, std::max<uint64_t>(tally.records, kept) - kept);
        const uint64_t seen = tally.queries;
        if (done.records.empty() && lowerings.empty() && !must_stop()) {
            throw BadInput(
                (seen > 0 && arguments_.pipeline
                     ? name + " lowered no pipeline to the end"
                     : no_query_from(name)) +
                (end.empty() ? "" : "; it " + end));
        }
        CheckResult result = arguments_.pipeline ? of_pipelines(lowerings) : of_queries(done.records, seen);
        if (!end.empty()) {
            result.findings.push_back(
                {.kind = &findings::kinds::unfinished,
                 .summary = fmt::format("{} {}, so it may have more {} than these", name, end,
                                        arguments_.pipeline ? "pipelines" : "queries")});
            fmt::print(
                stderr, "{}", common_.json ? "boundsmith: " + result.findings.back().summary + "\n" : "");
        }
        Json start{{"format", 1},
                   {"engine", arguments_.engine.engine},
                   {"command", {{"status", done.ending.status}, {"timed_out", done.ending.has_timed_out}}},
                   {"complete", end.empty()}};
        start.update(result.json);
        result.json = std::move(start);
        return give(std::move(result));
    }

    // The pytest plugin has run the program, under the sanitizer too.
    ExitCode of_a_folder(const std::filesystem::path &folder) {
        interpose(arguments_.engine);
        const ExitCode code = give(of_pipelines(recorded_lowerings(folder)));
        const auto [faults, unchecked] = read_faults(folder / "faults");
        std::cerr << (faults.empty() ? "" : describe_faults(faults));
        print_unchecked(unchecked);
        if (!faults.empty()) {
            return ExitCode::finding;
        }
        return code == ExitCode::all_holds ? exit_code(false, !unchecked.empty()) : code;
    }

private:
    Solver solver() const { return {*cache_, common_.resources != 0 ? common_.resources : check_resources}; }

    CheckResult of_pipelines(const std::set<std::filesystem::path> &lowerings) {
        const std::vector<CheckedPipeline> pipelines = prove_lowerings(
            lowerings,
            {fuzz::witness_runner(stock_), cache_->is_stored() ? AnswerCache::default_folder() : "",
             meter_.callback()},
            {.solver = solver(),
             .jobs = common_.jobs,
             .accepted = {settings_.assumed.begin(), settings_.assumed.end()},
             .supported = settings_.supported});
        meter_.end();
        warn_of_unused_names(arguments_.assumed, pipelines);
        return result_of_pipelines(pipelines, stock_);
    }

    CheckResult of_queries(const std::vector<Record> &records, uint64_t seen) {
        const std::vector<QueryVerdict> verdicts =
            decide(records, stock_, solver(), common_.jobs, settings_.supported, meter_.callback());
        meter_.end();
        CheckResult result = result_of_queries(verdicts, stock_, seen);
        const auto left = std::ranges::count_if(verdicts, [](const QueryVerdict &verdict) {
            return std::ranges::any_of(verdict.intervals, &IntervalVerdict::is_unfinished);
        });
        if (left > 0) {
            result.findings.push_back(
                {.kind = &findings::kinds::unfinished,
                 .summary = fmt::format("{} with {} of the queries undecided", reason_to_stop(), left)});
        }
        return result;
    }

    ExitCode give(CheckResult result) {
        return output_.give(std::move(result), common_.json, meter_.seconds());
    }

    const CommonArguments &common_;
    const CheckArguments &arguments_;
    bool stock_ = arguments_.engine.engine == "stock";
    findings::ProjectSettings settings_ = settings_for(arguments_);
    CheckOutput output_{arguments_, settings_};
    ProgressMeter meter_{"Checking", std::chrono::seconds(10)};
    Budget budget_{settings_.seconds, settings_.bytes, [this] { meter_.refresh(); }};
    std::unique_ptr<AnswerCache> cache_ = open_cache(common_);
};

} // namespace

ExitCode run_check(const CommonArguments &common, const CheckArguments &arguments) {
    CheckRun check(common, arguments);
    return arguments.is_recorded ? check.of_a_folder(arguments.command.front()) : check.of_a_command();
}

} // namespace boundsmith
