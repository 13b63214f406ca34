// A few rules give only constant bounds. Halide compiles such an operator to simpler ones, and stock analyses
// it by those, so an index that uses it would otherwise be refused.
#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Undefined unless it may give a bound that the rule's own result lacks.
Expr lowered_for_its_bounds(const Expr &node, std::span<const Bounded> operands, const Deduced &result);

} // namespace boundsmith
