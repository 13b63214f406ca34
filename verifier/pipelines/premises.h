// What a pipeline's proof takes as given: its run-time checks, and the promises that its author made.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

// A check that never passes is a fault. One that no_asserts leaves out is a condition on the caller.
void examine_checks(Goals &goals);

// Each is proved, or refuted, or made a condition on the inputs that it rests on.
void prove_user_promises(Goals &goals);

} // namespace boundsmith
