// A few rules have only constant ends. Halide compiles such an operator to simpler ones, and stock bounds it
// by those, so an index that uses it would otherwise be refused.
#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Undefined unless it may give an end that the rule's own result lacks.
Expr lowered_for_its_ends(const Expr &node, std::span<const Bounded> operands, const Deduced &result);

} // namespace boundsmith
