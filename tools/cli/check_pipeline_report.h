// Witnesses, as `check --pipeline` and `audit splits` print them.
#pragma once

#include "tools/cli/output.h"
#include "verifier/pipelines/pipeline_proof.h"

namespace boundsmith {

Json to_json(const Model &values);
// As in "p = 3, q = 4".
std::string describe(const Model &values);

} // namespace boundsmith
