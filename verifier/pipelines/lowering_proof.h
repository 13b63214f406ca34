// The part of a pipeline's proof that is about what single passes owe: checks on sizes, the answer to a
// bounds query, the loops of reductions, and the regions of extern stages.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

void prove_what_passes_owe(Goals &goals);

// Values that were computed can still be wrong, if a window repeats an update. This is a test at one size.
void try_windows(Goals &goals);

} // namespace boundsmith
