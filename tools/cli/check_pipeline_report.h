// What `check --pipeline` prints.
#pragma once

#include "tools/cli/output.h"
#include "verifier/pipelines/pipeline_proof.h"

namespace boundsmith {

// The keys "summary" and "pipelines".
Json to_json(const std::vector<PipelineProof> &proofs);
std::string describe(const std::vector<PipelineProof> &proofs);

Json to_json(const Model &values);
// As in "p = 3, q = 4".
std::string describe(const Model &values);

} // namespace boundsmith
