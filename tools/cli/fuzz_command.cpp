#include "fuzz/campaign/bundle.h"
#include "fuzz/campaign/finding_files.h"
#include "tools/cli/fuzz_report.h"
#include "tools/cli/interposition.h"
#include "tools/cli/output.h"
#include "tools/cli/setup.h"
#include "tools/findings/junit.h"
#include "verifier/support/files.h"

#include <SQLiteCpp/Exception.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace boundsmith {
namespace {

std::atomic<bool> is_interrupted = false;

fuzz::Plan plan_of(const CommonArguments &common, const FuzzArguments &arguments) {
    fuzz::Plan plan{
        .folder = arguments.folder,
        .seed = arguments.seed,
        .engine = arguments.engine.engine,
        .kinds = arguments.only,
        .policy = prepare_workers(arguments.engine),
        .seconds = arguments.seconds,
        .cases = arguments.cases,
        .jobs = common.jobs,
        .fail_fast = arguments.fail_fast,
        .shrinks = !arguments.no_shrink,
        .workers = {arguments.target, arguments.optimize, std::chrono::seconds(arguments.timeout)}};
    std::istringstream shard(arguments.shard);
    char slash = 0;
    constexpr uint64_t most_shards = 1'000'000;
    if (!(shard >> plan.shard >> slash >> plan.shards) || !shard.eof() || slash != '/' ||
        plan.shard >= plan.shards || plan.shards > most_shards) {
        throw BadInput("--shard takes I/N, with I from 0 to N - 1 and N at most a million");
    }
    return plan;
}

// A line that redraws itself on a terminal, and otherwise a line a minute.
class StatusLine {
public:
    StatusLine() = default;
    StatusLine(const StatusLine &) = delete;
    StatusLine &operator=(const StatusLine &) = delete;
    ~StatusLine() { std::fputs(on_terminal_ ? "\r\033[K" : "", stderr); }

    void show(const fuzz::Counts &counts, size_t causes) {
        if (on_terminal_ || ++calls_ % 60 == 0) {
            const std::string line = status_line(counts, causes);
            std::fputs((on_terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
        }
    }

private:
    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    size_t calls_ = 0;
};

// A finding is placed at the program that reproduces it.
std::string
campaign_as_junit(const std::filesystem::path &folder, const std::vector<fuzz::StoredFinding> &found,
                  fuzz::Counts counts, bool is_whole) {
    using findings::result_of;
    std::vector<findings::TestCase> cases{
        {"campaign",
         "it ran to its end",
         {fuzz::Store::file_in(folder), 1},
         result_of(false, !is_whole),
         "it was stopped, or judged no case"}};
    for (const auto &[finding, seconds] : found) {
        cases.push_back(
            {finding.cause.owner,
             finding.cause.topic +
                 (std::holds_alternative<fuzz::PipelineCase>(finding.file.tried) ? ", in a pipeline" : ""),
             {fuzz::path_of(folder, finding).string() + ".cpp", 1},
             result_of(true, false),
             std::string(name_of(finding.outcome.symptom)),
             finding.outcome.detail});
    }
    return findings::as_junit("boundsmith fuzz", cases, static_cast<double>(counts["milliseconds"]) / 1000);
}

ExitCode report(const std::filesystem::path &folder, const fuzz::Store &store, const CommonArguments &common,
                bool is_whole) {
    const std::vector<fuzz::StoredFinding> found = store.findings();
    fuzz::write_finding_files(folder, found);
    print_campaign(folder, store, common.json);
    fuzz::Counts counts = store.counts();
    const bool judged_nothing = counts[counts["pipelines"] > 0 ? "runs" : "expression checks"] == 0;
    if (!common.junit.empty()) {
        write_file(common.junit, campaign_as_junit(folder, found, counts, is_whole && !judged_nothing));
    }
    return exit_code(!found.empty(), !is_whole || judged_nothing);
}

[[noreturn]] void cannot_keep(const std::filesystem::path &folder, const SQLite::Exception &error) {
    throw BadInput(fmt::format(
        "cannot write to {}: {}. What it holds is safe, and the same command goes on from there.",
        fuzz::Store::file_in(folder).string(), error.what()));
}

} // namespace

ExitCode run_fuzz(const CommonArguments &common, const FuzzArguments &arguments) try {
    need_a_place_for("--junit", common.junit);
    fuzz::Plan plan = plan_of(common, arguments);
    if (plan.workers.target != "host") {
        fuzz::Worker(plan.workers).devices();
    }
    fuzz::Store store(plan.folder, fuzz::Store::Use::write);
    plan.workers.should_stop = [] { return is_interrupted.load(); };
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int) { is_interrupted = true; });
    }
    // A file that may not grow is then an error like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    bool is_whole = false;
    try {
        StatusLine status;
        is_whole = fuzz::run_campaign(plan, store, std::bind_front(&StatusLine::show, &status));
    } catch (const fuzz::Stopped &) {
        is_whole = false;
    }
    if (!is_whole) {
        fmt::print(stderr, "boundsmith: stopped; the same command goes on from here\n");
    }
    return report(plan.folder, store, common, is_whole || (!plan.seconds && !plan.cases));
} catch (const SQLite::Exception &error) {
    cannot_keep(arguments.folder, error);
}

ExitCode run_fuzz_export(const CommonArguments &common, const FuzzArguments &arguments) {
    fuzz::Plan plan = plan_of(common, arguments);
    plan.cases = plan.cases.value_or(200);
    plan.workers.optimize = true;
    const size_t compiled = fuzz::export_bundle(plan);
    fmt::print("{} of {} compiled for {}.\nCopy {} to the machine and run the program `check` in it. Then "
               "bring it back, and "
               "give it to `boundsmith fuzz merge`.\n",
               compiled, counted(*plan.cases, "pipeline"), plan.workers.target, plan.folder.string());
    return exit_code(false, compiled == 0);
}

ExitCode run_fuzz_merge(const CommonArguments &common, const FuzzArguments &arguments) try {
    for (const std::string &source : arguments.sources) {
        if (!fuzz::is_bundle(source) && !std::filesystem::exists(fuzz::Store::file_in(source))) {
            throw BadInput(source + " holds no campaign and no bundle");
        }
    }
    prepare_workers({});
    fuzz::Store store(arguments.folder, fuzz::Store::Use::write);
    for (const std::string &source : arguments.sources) {
        if (fuzz::is_bundle(source)) {
            fuzz::merge_bundle(source, store);
        } else {
            store.merge(fuzz::Store(source, fuzz::Store::Use::read));
        }
    }
    return report(arguments.folder, store, common, true);
} catch (const SQLite::Exception &error) {
    cannot_keep(arguments.folder, error);
}

} // namespace boundsmith
