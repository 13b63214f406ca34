// Random expressions over every operator, with intervals for their variables and one choice of values inside.
#pragma once

#include "verifier/claim.h"

#include <rapidcheck.h>

namespace boundsmith {

struct RangedExpr {
    // Ends are constant, symbolic or missing. Variables of symbolic ends are listed too, with none of their
    // own.
    Problem problem;
    Model values;

    // The variables that have a range. The others are invariant.
    std::vector<std::string> scoped;
    void push_onto(Halide::Internal::Scope<Halide::Internal::Interval> &scope) const;
};

std::ostream &operator<<(std::ostream &stream, const RangedExpr &ranged);

// Nodes are shared, and lets reuse the names of variables and of each other. It is always defined at
// `values`.
rc::Gen<RangedExpr> ranged_exprs();

} // namespace boundsmith
