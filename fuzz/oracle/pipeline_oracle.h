// Compiles pipelines with whichever engine is in force, runs them, and compares them with the reference.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/oracle/harness.h"
#include "fuzz/oracle/outcome.h"

namespace boundsmith::fuzz {

enum class Phase : uint8_t { starting, generating, bounding, lowering, compiling, running };
// Told what is about to be done, and to which case, so that a crash or a hang can be placed.
using Announce = std::function<void(Phase, size_t which)>;

// The outcomes end with the first device fault.
std::vector<Outcome> judge_pipelines(const std::vector<PipelineCase> &pipelines, const Halide::Target &target,
                                     bool quick, const Announce &announce);

// The same, with no run: an outcome with no symptom says only that it compiled.
std::vector<Outcome> compile_pipelines(const std::vector<PipelineCase> &pipelines,
                                       const Halide::Target &target, bool quick, const Announce &announce);

// Adds one run's result to the outcome of its pipeline, which starts as not run.
void add_result(Outcome &outcome, size_t run, const harness::Result &result);

} // namespace boundsmith::fuzz
