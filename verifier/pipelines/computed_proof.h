// The part of a pipeline's proof which shows that each load that matters was computed, and not since
// overwritten. By induction over the run, each store in the region that its stage is meant for is then right.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

// Finds the productions whose pure stage stores all of its region. Other goals may then use their values.
void prove_regions_filled(Goals &goals);

void prove_loads_computed(Goals &goals);

} // namespace boundsmith
