#include "verifier/pipelines/pipeline_proof.h"

#include "verifier/pipelines/access_proof.h"
#include "verifier/pipelines/computed_proof.h"
#include "verifier/pipelines/flat_proof.h"
#include "verifier/pipelines/lowering_proof.h"
#include "verifier/pipelines/premises.h"
#include "verifier/pipelines/race_proof.h"

namespace boundsmith {
namespace {

void name_assumptions(Goals &goals) {
    const auto used = [&](std::initializer_list<Op> ops) {
        return std::ranges::any_of(ops, [&](Op op) { return goals.decider.has_used(op); });
    };
    using namespace assumptions;
    for (const auto &[assumption, is_used] :
         {std::pair(&no_overflow, true),
          {&floats_as_reals, goals.decider.has_used_floats()},
          {&finite_floats, goals.decider.has_used_floats() || goals.trace.believes_floats},
          {&rounding_increases,
           used({Op::round_to_float16, Op::round_to_bfloat16, Op::round_to_float32, Op::round_to_float64})},
          {&math_increases, used({Op::sqrt, Op::exp, Op::log})},
          {&unit_waves, used({Op::sin, Op::cos})},
          {&extern_stages, goals.trace.has_extern_stage},
          {&memoization, goals.trace.has_a_cache}}) {
        if (is_used) {
            goals.proof.assumptions.emplace(assumption->name);
        }
    }
}

void note_overflows(Goals &goals) {
    if (!goals.options.only_the_verdict) {
        goals.proof.overflows = find_overflow_ranges(goals.trace, goals.unknowns, goals.decider);
    }
}

struct Step {
    void (*take)(Goals &);
    // Whether it would only find a known fault again, in other words.
    bool repeats_faults = false;
};

constexpr size_t steps_for_accesses = 3;
constexpr std::array<Step, steps_in_a_proof> steps{
    {{examine_checks},
     {prove_regions_filled},
     {prove_accesses},
     {prove_user_promises},
     {prove_compiler_promises},
     {prove_value_bounds},
     {prove_no_races},
     {prove_loads_computed},
     {prove_what_passes_owe},
     {prove_flat_accesses, true},
     {try_windows, true},
     {note_overflows}}};

PipelineProof proof_of(const Lowering &lowering, const PipelineOptions &options) {
    Goals goals(lowering, options);
    goals.proof.accesses = goals.trace.accesses.size();
    for (const Step &step :
         std::span(steps).first(options.only_accesses ? steps_for_accesses : steps.size())) {
        if (!goals.is_finished() && !(step.repeats_faults && goals.proof.is_refuted())) {
            step.take(goals);
            options.after_each_step();
        }
    }
    if (must_stop()) {
        goals.proof.faults.push_back(
            {.what = "the pipeline is safe", .reason = reason_to_stop(), .harm = Harm::unfinished});
    }
    name_assumptions(goals);
    goals.proof.limits = goals.unknowns.limits_used();
    return std::move(goals.proof);
}

bool has_a_doubt(const PipelineProof &proof) {
    return std::ranges::any_of(proof.faults, [](const PipelineFault &fault) {
        return fault.harm != Harm::caller_condition;
    });
}

// Few extern stages enlarge their output, and Halide is not always safe with one that does.
PipelineProof with_the_fewest_conditions(const Lowering &lowering, PipelineOptions options) {
    PipelineProof general = proof_of(lowering, options);
    if (!general.assumptions.contains(std::string(assumptions::extern_stages.name)) || general.is_refuted() ||
        !has_a_doubt(general) || options.only_accesses || must_stop()) {
        return general;
    }
    options.externs_can_enlarge = false;
    options.after_each_step = [] {};
    const PipelineProof usual = proof_of(lowering, options);
    return usual.is_refuted() || !has_a_doubt(usual) ? usual : general;
}

} // namespace

PipelineProof prove_pipeline(const Lowering &lowering, const PipelineOptions &options) {
    const auto start = std::chrono::steady_clock::now();
    PipelineProof proof{.name = lowering.name};
    Halide::Internal::run_with_large_stack([&] {
        const auto give_up = [&](const std::string &reason) {
            proof.faults = {{.what = "the pipeline is safe", .reason = reason, .harm = Harm::unfinished}};
        };
        try {
            proof = with_the_fewest_conditions(lowering, options);
        } catch (const HasNoMeaning &error) {
            give_up(error.what());
        } catch (const std::overflow_error &) {
            give_up("it computes a constant that is too large to follow");
        }
    });
    proof.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return proof;
}

} // namespace boundsmith
