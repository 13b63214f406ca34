#include "fuzz/oracle/pipeline_oracle.h"

#include "fuzz/generate/shrinks.h"
#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/claims.h"
#include "fuzz/oracle/compile_only.h"
#include "src/sanitizer/mode.h"

namespace boundsmith::fuzz {
namespace {

bool is_lowered(const PipelineCase &pipeline, const Halide::Target &target) try {
    BuiltPipeline(pipeline).lower("other", target);
    return true;
} catch (const Halide::Error &) {
    return false;
}

// The Func as an output, with no schedule.
PipelineCase alone(PipelineCase pipeline, const std::string &name) {
    pipeline.funcs.erase(std::ranges::find(pipeline.funcs, name, &FuncSpec::name) + 1, pipeline.funcs.end());
    pipeline.schedule.clear();
    return pipeline;
}

// Inlining the Func that is accessed would remove the access itself. So might inlining one that ignores an
// argument, or one that has an unbounded access of its own, in a part that goes unused. Those stay.
Outcome judge_refusal(const PipelineCase &pipeline, const Halide::Target &target, Outcome refusal) {
    const std::string headline = refusal.detail.substr(0, refusal.detail.find('\n'));
    if (refusal.symptom != Symptom::not_compiled || headline.find("unbounded") == std::string::npos) {
        return refusal;
    }
    std::set<std::string> inlined = stored_index_funcs(pipeline);
    std::erase_if(inlined, [&](const std::string &name) {
        const FuncSpec *func = pipeline.func(name);
        const std::set<std::string> used = names_in(*func);
        const auto is_used = [&](const char *argument) { return used.contains(argument); };
        return !func->updates.empty() || func->external ||
               !std::all_of(pure_names.begin(), pure_names.begin() + func->dimensions, is_used) ||
               headline.find(" " + name) != std::string::npos || !is_lowered(alone(pipeline, name), target);
    });
    const auto schedules_one = [&](const Directive &directive) { return inlined.contains(directive.stage); };
    if (!inlined.empty() && is_lowered(without(pipeline, schedules_one), target)) {
        refusal.symptom = Symptom::refused_unless_inlined;
    }
    return refusal;
}

Outcome run_all(const PipelineCase &pipeline, const harness::Pipeline &compiled) {
    Outcome outcome{Symptom::not_run};
    std::vector<size_t> passed;
    std::vector<Rejection> rejections;
    Reference reference(pipeline);
    for (size_t i = 0; i < pipeline.runs.size() && !outcome.is_finding(); i++) {
        try {
            const harness::Result result = harness::run(compiled, reference.trial_of(pipeline.runs[i]));
            add_result(outcome, i, result);
            if (result.verdict == harness::Verdict::passed) {
                passed.push_back(i);
            } else if (result.verdict == harness::Verdict::rejected && result.detail != harness::too_costly) {
                rejections.push_back({i, result.detail});
            }
            if (passed == std::vector{i}) {
                if (Outcome claims = check_func_values(pipeline, BuiltPipeline(pipeline), reference);
                    claims.is_finding()) {
                    claims.run = i;
                    claims.checks = 1;
                    outcome = claims;
                }
            }
        } catch (const Unjudgeable &reason) {
            add_result(outcome, i, {harness::Verdict::rejected, reason.what()});
        }
    }
    outcome.passed_runs = passed;
    outcome.rejections = rejections;
    return outcome;
}

class Judge {
public:
    Judge(const std::vector<PipelineCase> &pipelines, bool quick, Announce announce)
        : pipelines_(pipelines), quick_(quick), announce_(std::move(announce)), outcomes_(pipelines.size()) {}

    std::vector<Outcome> judge(const Halide::Target &target) && {
        // A module is either strict in its floats or not, and has one set of GPU kernels.
        std::map<size_t, std::vector<Lowered>> groups;
        for (size_t i = 0; i < pipelines_.size(); i++) {
            announce_(Phase::lowering, i);
            if (const std::optional<Halide::Module> module = timed_lowering(
                    pipelines_[i], "pipeline" + std::to_string(i), target, outcomes_[i], is_terse_)) {
                groups[target.has_gpu_feature() ? i : size_t{pipelines_[i].strict_float}].push_back(
                    {i, *module});
            } else {
                outcomes_[i] = judge_refusal(pipelines_[i], target, outcomes_[i]);
            }
        }
        for (const auto &[key, group] : groups) {
            compile_and_run(group);
            // A fault poisons the device's context, so what follows is for another process.
            if (outcomes_[group.back().which].symptom == Symptom::device_fault) {
                outcomes_.resize(group.back().which + 1);
                break;
            }
        }
        const auto is_terse_report = [](const Rejection &rejection) {
            return rejection.error == "error " + std::to_string(sanitizer::terse_status);
        };
        for (size_t i = 0; i < outcomes_.size(); i++) {
            if (is_terse_ && std::ranges::any_of(outcomes_[i].rejections, is_terse_report)) {
                const Announce in_its_place = [&](Phase phase, size_t) { announce_(phase, i); };
                outcomes_[i] = Judge({pipelines_[i]}, quick_, in_its_place).judge(target).at(0);
                outcomes_.resize(outcomes_[i].symptom == Symptom::device_fault ? i + 1 : outcomes_.size());
            }
        }
        return std::move(outcomes_);
    }

private:
    struct Lowered {
        size_t which;
        Halide::Module module;
    };

    void note(size_t which, Outcome outcome) {
        outcome.lowering_seconds = outcomes_[which].lowering_seconds;
        outcomes_[which] = std::move(outcome);
    }

    void compile_and_run(std::span<const Lowered> group) {
        std::vector<Halide::Module> modules;
        std::transform(
            group.begin(), group.end(), std::back_inserter(modules), std::mem_fn(&Lowered::module));
        announce_(Phase::compiling, group.front().which);
        std::optional<Batch> batch;
        try {
            batch.emplace(modules, quick_);
        } catch (...) {
            if (group.size() == 1) {
                note(group.front().which, outcome_of_exception());
            } else {
                compile_and_run(group.first(group.size() / 2));
                compile_and_run(group.subspan(group.size() / 2));
            }
            return;
        }
        for (size_t i = 0; i < group.size(); i++) {
            announce_(Phase::running, group[i].which);
            try {
                note(group[i].which, run_all(pipelines_[group[i].which], batch->pipeline(i)));
            } catch (...) {
                note(group[i].which, outcome_of_exception());
            }
        }
    }

    const std::vector<PipelineCase> &pipelines_;
    bool quick_;
    Announce announce_;
    std::vector<Outcome> outcomes_;
    // In a campaign's batch few fail, so it pays to compile those a second time for the report.
    static constexpr size_t least_in_a_terse_batch = 8;
    bool is_terse_ = pipelines_.size() >= least_in_a_terse_batch;
};

} // namespace

void add_result(Outcome &outcome, size_t run, const harness::Result &result) {
    using harness::Verdict;
    if (result.verdict == Verdict::rejected) {
        if (outcome.symptom == Symptom::not_run) {
            outcome = {Symptom::not_run, generalized(result.detail), result.detail};
        }
        return;
    }
    static const std::map<Verdict, Symptom> symptoms{
        {Verdict::passed, Symptom::none},
        {Verdict::wrong_value, Symptom::wrong_value},
        {Verdict::stray_access, Symptom::stray_access},
        {Verdict::needs_host_copy, Symptom::stray_access},
        {Verdict::reported, Symptom::reported},
        {Verdict::device_fault, Symptom::device_fault}};
    const Symptom symptom = symptoms.at(result.verdict);
    const std::string assumption(
        result.verdict == Verdict::needs_host_copy ? assumptions::valid_host_copy.name : "");
    outcome = {symptom, "", result.detail, assumption, run, outcome.checks + 1};
}

std::vector<Outcome> judge_pipelines(const std::vector<PipelineCase> &pipelines, const Halide::Target &target,
                                     bool quick, const Announce &announce) {
    return Judge(pipelines, quick, announce).judge(target.with_feature(Halide::Target::JIT));
}

std::vector<Outcome> compile_pipelines(const std::vector<PipelineCase> &pipelines,
                                       const Halide::Target &target, bool quick, const Announce &announce) {
    std::vector<Outcome> outcomes(pipelines.size());
    for (size_t i = 0; i < pipelines.size(); i++) {
        announce(Phase::lowering, i);
        if (const std::optional<Halide::Module> module =
                timed_lowering(pipelines[i], "pipeline", target, outcomes[i])) {
            announce(Phase::compiling, i);
            try {
                compile_and_discard(*module, quick);
            } catch (...) {
                outcomes[i] = outcome_of_exception();
            }
        }
    }
    return outcomes;
}

} // namespace boundsmith::fuzz
