// The least and the greatest value that an expression really takes.
#pragma once

#include "verifier/eval/claim.h"

namespace boundsmith {

struct ExactHull {
    // `unsat` if the expression is never defined, and `unknown` if Z3 could not tell.
    Answer answer = Answer::unknown;
    Range range;
};

// For a float, the nearest floats that enclose every value that it takes over the reals.
ExactHull exact_hull(const Problem &problem, AnswerCache &cache, unsigned resources);

} // namespace boundsmith
