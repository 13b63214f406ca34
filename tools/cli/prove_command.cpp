#include "tools/cli/colour.h"
#include "tools/cli/prove_output.h"
#include "tools/cli/setup.h"

#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

void write_junit(const std::string &path, const std::string &text, std::ios::openmode mode) {
    if (!path.empty() && !(std::ofstream(path, mode) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "--junit: cannot write " + path);
    }
}

void make_export_folder(const std::string &folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
        throw std::system_error(error, "--export: cannot make the folder " + folder);
    }
}

ExitCode exit_code_of(const ProveResult &result) {
    const auto any_row = [&](Verdict verdict) {
        return std::any_of(result.rows.begin(), result.rows.end(), [&](const ProvedRow &row) {
            return row.verdict == verdict;
        });
    };
    const bool solvers_disagree = result.recheck != nullptr && !result.recheck->disagreed.empty();
    const bool recheck_did_nothing = result.recheck != nullptr && result.recheck->agreed == 0;
    return exit_code(
        any_row(Verdict::refuted) || solvers_disagree || result.count(Fate::missed) > 0,
        any_row(Verdict::unknown) || any_row(Verdict::vacuous) || recheck_did_nothing ||
            result.count(Fate::undecided) > 0);
}

} // namespace

size_t ProveResult::count(Verdict verdict) const {
    return static_cast<size_t>(std::count_if(rows.begin(), rows.end(), [&](const ProvedRow &row) {
        return row.selected && row.verdict == verdict;
    }));
}

size_t ProveResult::count(Fate fate) const {
    return !mutants ? 0
                    : static_cast<size_t>(
                          std::count_if(mutants->begin(), mutants->end(), [&](const Mutant &mutant) {
                              return mutant.fate == fate;
                          }));
}

ExitCode run_prove(const CommonArguments &common, const ProveArguments &arguments) {
    ProveOptions options{.selection = selection_of(common), .jobs = common.jobs};
    options.proof.resources = common.resources != 0 ? common.resources : options.proof.resources;
    // Whatever cannot be written or run is found out now, and not after the proofs.
    write_junit(common.junit, "", std::ios::app);
    if (!arguments.export_folder.empty()) {
        make_export_folder(arguments.export_folder);
    }
    const std::unique_ptr<Cvc5Recheck> recheck =
        arguments.recheck.empty() ? nullptr : std::make_unique<Cvc5Recheck>();
    options.on_evidence = [&](const std::string &goal, const std::vector<Evidence> &evidence) {
        if (!arguments.export_folder.empty()) {
            export_script(arguments.export_folder, goal, evidence);
        }
        if (recheck) {
            recheck->check(goal, evidence);
        }
    };

    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    ProveResult result{.recheck = recheck.get()};
    ProveReport report;
    {
        ProgressMeter meter("Proving");
        options.progress = meter.callback();
        report = prove_selection(options, *cache);
        result.seconds = meter.seconds();
    }
    result.rows = std::move(report.rows);
    result.solved = cache->solved();
    result.recalled = cache->recalled();
    if (arguments.mutants) {
        ProgressMeter meter("Mutating");
        options.progress = meter.callback();
        result.mutants = judge_mutants(report.goals, options, *cache);
    }

    if (common.json) {
        print_json(as_json(result));
    } else {
        print_verdicts(stdout, as_text(result));
    }
    write_junit(common.junit, as_junit(result), std::ios::trunc);
    return exit_code_of(result);
}

} // namespace boundsmith
