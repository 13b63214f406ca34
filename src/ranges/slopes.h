// Halide's derivative_bounds and is_monotonic. Memory is taken to stand still.
#pragma once

#include "src/ranges/constant_ranges.h"

namespace boundsmith {

// How much the expression changes when the variable goes up by one. `slopes` says that of other names.
ConstantInterval slope_of(const Expr &expr, const std::string &variable,
                          const ConstantRanges::Names &slopes = ConstantRanges::Names::empty_scope());

Halide::Internal::Monotonic direction_of(const ConstantInterval &slope);
ConstantInterval slope_towards(Halide::Internal::Monotonic direction);
ConstantRanges::Names slopes_towards(const Halide::Internal::Scope<Halide::Internal::Monotonic> &directions);

} // namespace boundsmith
