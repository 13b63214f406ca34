// What a pipeline's proof takes as given: its run-time checks, and the promises of its author and of Halide.
#pragma once

#include "verifier/pipelines/goals.h"

namespace boundsmith {

// A check that never passes is a fault. One that no_asserts leaves out is a condition on the caller.
void examine_checks(Goals &goals);

// Each is proved, or refuted, or made a condition on the inputs that it rests on.
void prove_user_promises(Goals &goals);
void prove_compiler_promises(Goals &goals);

// Stock clamps a loaded index to its Func's value bounds. If those are wrong, the access is inside, but of
// another element than the algorithm's.
void prove_value_bounds(Goals &goals);

} // namespace boundsmith
