// Runs a command, and proves each pipeline that it lowers.
#pragma once

#include "inquiry/refereed_run.h"
#include "regions/pipeline_proof.h"

namespace boundsmith {

// In the order in which the referee saw them. One that came twice is there once.
std::vector<PipelineProof> prove_lowerings(const Referee &referee, bool stock, Solver solver, unsigned jobs);

} // namespace boundsmith
