// The part of a pipeline's proof that is about its last statement: after flattening, hoisting, vectorizing,
// partitioning and the staging of strided loads, each access still lies inside its memory.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

void prove_flat_accesses(Goals &goals);

} // namespace boundsmith
