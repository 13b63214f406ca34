#include "fuzz/campaign/beside_stock.h"
#include "fuzz/campaign/standalone.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/campaign/worker.h"
#include "fuzz/oracle/built_pipeline.h"
#include "fuzz/oracle/compile_only.h"
#include "tools/cli/interposition.h"
#include "tools/cli/output.h"
#include "verifier/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

fuzz::Finding replay(fuzz::CaseFile file, const ReplayArguments &arguments) {
    const fuzz::Setting setting{file.engine == "stock", file.target};
    file.stock_passes = false;
    fuzz::WorkerOptions options{
        fuzz::is_compile_only(file.target) ? "host" : file.target, true,
        std::chrono::seconds(arguments.timeout)};
    fuzz::Worker plain(options);
    plain.devices();
    fuzz::Finding finding{{}, std::move(file), {}};
    finding.outcome = judge_beside_stock(plain, {finding.file.tried}, setting).at(0);
    options.optimize = false;
    fuzz::Worker quick(options);
    const bool is_plain = finding.outcome.symptom != fuzz::Symptom::none;
    if (!is_plain) {
        finding.outcome = judge_beside_stock(quick, {finding.file.tried}, setting).at(0);
    }
    if (finding.outcome.is_finding()) {
        fuzz::Worker fresh(fuzz::optimizing(options));
        fuzz::Triage triage(is_plain ? plain : quick, fresh);
        const fuzz::Attribution attribution = triage.attribute(finding);
        if (arguments.shrunk_file.empty()) {
            finding.is_confirmed = is_plain;
            finding.outcome.detail += attribution.evidence.empty() ? "" : "; " + attribution.evidence;
        } else {
            finding = triage.shrunk(finding, attribution);
        }
        finding.file.cause = finding.cause.id();
    }
    return finding;
}

std::string verdict_on(const fuzz::Finding &finding) {
    const bool only_compiled =
        finding.outcome.symptom == fuzz::Symptom::none && fuzz::is_compile_only(finding.file.target);
    return only_compiled ? "compiled" : name_of(finding.outcome.symptom);
}

void print(const fuzz::Finding &finding) {
    const fuzz::Outcome &outcome = finding.outcome;
    fmt::print("{} on {}: {}", finding.file.engine, finding.file.target, verdict_on(finding));
    if (outcome.symptom == fuzz::Symptom::none) {
        const bool is_pipeline = std::holds_alternative<fuzz::PipelineCase>(finding.file.tried);
        fmt::print(", {}\n", fuzz::is_compile_only(finding.file.target)
                                 ? "and not run"
                                 : counted(outcome.checks, is_pipeline ? "run" : "point"));
        return;
    }
    fmt::print("\n  {}\n", outcome.detail.empty() ? outcome.gist : outcome.detail);
    if (outcome.is_finding()) {
        fmt::print(
            "  Cause: {}{}{}\n", finding.cause.id(), finding.file.stock_passes ? "; stock passes it" : "",
            finding.is_confirmed ? "" : "; it passes when LLVM optimizes it");
    }
}

} // namespace

ExitCode run_replay(const CommonArguments &common, const ReplayArguments &arguments) {
    fuzz::CaseFile file = fuzz::read_case(arguments.file);
    file.target = arguments.target.empty() ? file.target : arguments.target;
    const std::string engine = arguments.engine.engine.empty() ? file.engine : arguments.engine.engine;
    if ((std::ranges::count(fuzz::target_names, file.target) == 0 && !fuzz::is_compile_only(file.target)) ||
        (engine != "verified" && engine != "stock" && engine != "both")) {
        throw BadInput(arguments.file + " names an engine or a target that there is not");
    }
    if (fuzz::is_compile_only(file.target) && !std::holds_alternative<fuzz::PipelineCase>(file.tried)) {
        throw BadInput(
            fmt::format("{} has an expression, and {} is only for pipelines", arguments.file, file.target));
    }
    prepare_workers(arguments.engine);
    Json results = Json::array();
    bool has_finding = false;
    bool has_undecided = false;
    for (const std::string &one :
         engine == "both" ? std::vector<std::string>{"stock", "verified"} : std::vector{engine}) {
        file.engine = one;
        const fuzz::Finding finding = replay(file, arguments);
        const fuzz::Outcome &outcome = finding.outcome;
        if (outcome.is_finding() && !has_finding && !arguments.shrunk_file.empty()) {
            std::filesystem::path path = arguments.shrunk_file;
            write_file(path, to_text(finding.file));
            write_file(path.replace_extension(path.extension() == ".cpp" ? ".program.cpp" : ".cpp"),
                       standalone_program(finding));
        }
        has_finding |= outcome.is_finding();
        has_undecided |= outcome.symptom != fuzz::Symptom::none;
        results.push_back(
            {{"engine", one},
             {"target", file.target},
             {"symptom", verdict_on(finding)},
             {"detail", outcome.detail},
             {"cause", outcome.is_finding() ? Json(finding.cause.id()) : Json()},
             {"stock_passes", finding.file.stock_passes},
             {"checks", outcome.checks}});
        if (!common.json) {
            print(finding);
        }
    }
    if (common.json) {
        print_json({{"format", 1}, {"results", results}});
    }
    return exit_code(has_finding, has_undecided);
}

} // namespace boundsmith
