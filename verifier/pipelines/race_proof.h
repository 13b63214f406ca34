// The part of a pipeline's proof which shows that no two iterations of a parallel, vectorized or GPU loop
// race.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

void prove_no_races(Goals &goals);

} // namespace boundsmith
