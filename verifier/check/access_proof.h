// The part of a pipeline's proof that is about its loads and stores.
#pragma once

#include "verifier/check/pipeline_proof.h"

namespace boundsmith {

void prove_accesses(const Lowering &lowering, const Trace &trace, Unknowns &unknowns, Decider &decider,
                    const PipelineOptions &options, PipelineProof &proof);

// For a goal that has not been proved. It is refuted if it has a witness that needs nothing doubtful.
PipelineFault fault_for(PipelineFault fault, const PathGoal &goal, Unknowns &unknowns, Decider &decider);

} // namespace boundsmith
