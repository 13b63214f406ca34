// What the statements of a case's lowering show, where a few runs cannot.
#pragma once

#include "fuzz/oracle/built_pipeline.h"
#include "verifier/statements/lowering.h"

namespace boundsmith::fuzz {

// With no sanitizer. `first` sees each pass before it is recorded.
Lowering lowering_of(const BuiltPipeline &built, const Halide::Target &target,
                     decltype(&boundsmith_watch) watch, PassWatcher *first = nullptr);

struct AllSizes {
    // "proved", "refuted" or "undecided".
    std::string verdict;
    // For each witness, a run at its size and Params.
    std::vector<Run> runs;
    bool takes_floats_for_reals = false;
};

// Whether every access stays inside, at every size. Halide's errors pass through.
AllSizes prove_for_all_sizes(
    const PipelineCase &pipeline, const Halide::Target &target, decltype(&boundsmith_watch) watch);

// Whether Z3 proves that at its first run, in the statement that storage_folding gives, every access is
// inside and neither an index nor an allocation overflows.
bool stays_inside_until_folded(
    const PipelineCase &pipeline, const Halide::Target &target, decltype(&boundsmith_watch) watch);

// Whether, at its first run, the statement gives the right output before Halide slides windows and a wrong
// one after.
bool is_broken_by_sliding(const PipelineCase &pipeline, const Halide::Target &target,
                          decltype(&boundsmith_watch) watch);

} // namespace boundsmith::fuzz
