// Random expressions over every operator, with intervals for their variables and one choice of values inside.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

#include <rapidcheck/Gen.h>

namespace boundsmith::fuzz {

std::ostream &operator<<(std::ostream &stream, const ExpressionCase &ranged);

// Bounds are constant, symbolic or missing. Nodes are shared, and lets reuse the names of variables and of
// each other. It is always defined at its values.
rc::Gen<ExpressionCase> expressions(const Focus &focus = {});

// The one that a campaign tries under this number.
ExpressionCase expression_numbered(uint64_t seed, uint64_t number, const Focus &focus);

} // namespace boundsmith::fuzz
