#include "fuzz/oracle/verifier_oracle.h"

#include "fuzz/oracle/all_sizes.h"
#include "fuzz/oracle/planter.h"
#include "fuzz/oracle/witness_run.h"

#include <nlohmann/json.hpp>

namespace boundsmith::fuzz {

// NOLINTNEXTLINE(misc-use-internal-linkage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerifierTrial, verdict, planted, detail, contradiction, runs)

namespace {

// The generator breaks these on purpose.
void keep_to_the_assumptions(PipelineCase &pipeline, const PipelineProof &proof) {
    constexpr double most = 1 << 20;
    const bool needs_finite_floats = proof.assumptions.contains(std::string(assumptions::finite_floats.name));
    for (InputSpec &input : pipeline.inputs) {
        input.special_floats = input.special_floats && !needs_finite_floats;
    }
    std::erase_if(pipeline.runs, [&](const Run &run) {
        return std::ranges::any_of(run.params, [&](const auto &param) {
            const double size = std::abs(param.second.real());
            return param.second.is_real() ? needs_finite_floats && !std::isfinite(size) : size > most;
        });
    });
}

} // namespace

std::string to_text(const VerifierTrial &trial) {
    return nlohmann::json(trial).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

VerifierTrial verifier_trial_from(const std::string &text) {
    return text.empty() ? VerifierTrial() : nlohmann::json::parse(text).get<VerifierTrial>();
}

VerifierTrial try_the_verifier(PipelineCase pipeline, uint64_t fault, const Halide::Target &target,
                               decltype(&boundsmith_watch) watch, const Announce &announce) {
    constexpr unsigned resources = 2'000'000;
    Planter planter(fault);
    const std::unique_ptr<Planter, std::function<void(Planter *)>> watching(&planter, [&](Planter * /*own*/) {
        watch(nullptr);
    });
    const BuiltPipeline built(pipeline);
    const Lowering lowering = lowering_of(built, target, watch, &planter);
    announce(Phase::bounding, 0);
    const auto run = [&](const PipelineWitness &witness, const std::string &func, Sought sought) {
        announce(Phase::running, 0);
        const auto lower = [&](const std::string &name, const char *mode) {
            return built.lower_sanitized(name, target.with_feature(Halide::Target::JIT), mode);
        };
        WitnessRun result = run_at_witness(lower, witness_to_text(witness, func, sought, target));
        announce(Phase::bounding, 0);
        return result;
    };
    AnswerCache cache;
    // The extern stages of cases leave their outputs as they are.
    const PipelineProof proof = prove_pipeline(
        lowering,
        {.solver = {cache, resources},
         .run = run,
         .accepted = {std::string(assumptions::extern_outputs.name)},
         .only_the_verdict = true});
    VerifierTrial trial{
        proof.is_refuted() ? "refuted"
        : proof.faults.empty()
            ? "proved"
            : "undecided",
        planter.planted()};
    for (const PipelineFault &found : proof.faults) {
        trial.runs += found.confirmed.empty() ? 0 : 1;
        if (trial.detail.empty() && found.is_refuted == proof.is_refuted()) {
            trial.detail = found.what + ": " + (found.confirmed.empty() ? found.reason : found.confirmed);
        }
    }
    if (proof.faults.empty()) {
        keep_to_the_assumptions(pipeline, proof);
        pipeline.is_sanitized = true;
        const Outcome outcome = judge_pipelines({pipeline}, target, true, announce).at(0);
        trial.runs = outcome.checks;
        trial.contradiction =
            outcome.symptom == Symptom::stray_access || outcome.symptom == Symptom::reported
                ? outcome.detail
                : "";
    }
    return trial;
}

} // namespace boundsmith::fuzz
