#pragma once

#include "verifier/eval/counterexample.h"
#include "verifier/prove/witness.h"

namespace boundsmith {

// Shrinks a witness and words it. If the rule is an operator's, Halide's JIT computes the real value.
Counterexample explain(const Goal &goal, const Witness &witness);

} // namespace boundsmith
