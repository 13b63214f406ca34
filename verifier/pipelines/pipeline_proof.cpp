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
          {&finite_floats, goals.decider.has_used_floats()},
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

PipelineProof proof_of(const Lowering &lowering, const PipelineOptions &options) {
    Goals goals(lowering, options);
    examine_checks(goals);
    prove_regions_filled(goals);
    prove_accesses(goals);
    for (const auto prove :
         {prove_user_promises, prove_compiler_promises, prove_value_bounds, prove_loads_computed,
          prove_no_races, prove_flat_accesses, try_windows, prove_what_passes_owe}) {
        // In the last statement or a window, a fault that is known would only be found again, in other words.
        const bool adds_nothing =
            options.only_the_verdict || prove == prove_flat_accesses || prove == try_windows;
        if (!options.only_accesses && !(adds_nothing && goals.proof.is_refuted())) {
            prove(goals);
        }
    }
    if (!options.only_accesses && !options.only_the_verdict) {
        goals.proof.overflows = find_overflow_ranges(goals.trace, goals.unknowns, goals.decider);
    }
    name_assumptions(goals);
    return std::move(goals.proof);
}

} // namespace

PipelineProof prove_pipeline(const Lowering &lowering, const PipelineOptions &options) {
    const auto start = std::chrono::steady_clock::now();
    PipelineProof proof{.name = lowering.name};
    Halide::Internal::run_with_large_stack([&] {
        const auto give_up = [&](const std::string &reason) {
            proof.faults = {{.what = "the pipeline is safe", .reason = reason}};
        };
        try {
            proof = proof_of(lowering, options);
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
