#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Each bound is a literal or missing.
HalideInterval find_constant_bounds(const Expr &expr, const IntervalScope &scope);

} // namespace boundsmith
