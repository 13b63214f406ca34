// The part of a pipeline's proof which shows that each load and store lies inside, in every dimension.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

void prove_accesses(Goals &goals);

} // namespace boundsmith
