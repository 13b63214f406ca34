// Proves that a lowered pipeline stays inside its allocations and buffers, whatever its sizes and Params.
#pragma once

#include "verifier/check/overflow_range.h"
#include "verifier/statements/lowering.h"
#include "verifier/statements/pipeline_witness.h"

namespace boundsmith {

namespace assumptions {

inline constexpr Assumption no_overflow{
    "no-overflow", "No int32 or int64 index, loop bound or allocation bound overflows."};
inline constexpr Assumption value_summaries{
    "value-summaries", "A load of a Func whose clamp was left out lies within the Func's value bounds."};
inline constexpr Assumption user_promises{"user-promises", "Each unsafe_promise_clamped is true."};
inline constexpr Assumption extern_stages{
    "extern-stages", "An extern stage keeps to the regions that its own bounds query gives."};

} // namespace assumptions

struct PipelineFault {
    bool is_refuted = false;
    // What was to be proved, as in "each load of lut lies inside its allocation".
    std::string what;
    std::string func;
    // The pass at fault.
    std::string pass{};
    std::string reason{};
    // With an access, its values are the region's bounds and the index.
    std::optional<PipelineWitness> witness{};
    // What a run of the pipeline showed.
    std::string confirmed{};
};

struct PipelineProof {
    std::string name;
    size_t accesses = 0;
    size_t proved = 0;
    size_t refuted = 0;
    // Those about accesses, and those about checks, reductions and windows.
    std::vector<PipelineFault> faults;
    std::set<std::string> assumptions;
    std::vector<OverflowRange> overflows;
    double seconds = 0;

    size_t undecided() const { return accesses - proved - refuted; }
};

struct PipelineOptions {
    Solver solver;
    unsigned jobs = 1;
    // Runs the pipeline with one Func on the heap. Says what went wrong, or nothing.
    std::function<std::string(const PipelineWitness &, const std::string &func)> run{};
    // Whether to leave out all that is not about accesses, and the search for the pass at fault.
    bool only_accesses = false;
};

PipelineProof prove_pipeline(const Lowering &lowering, const PipelineOptions &options);

} // namespace boundsmith
