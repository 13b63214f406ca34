#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// Clamps to its buffer each index whose bounds rest on a hope, unless it is proved to lie there without.
// It runs once buffers have their sizes, so that no later query mistakes the clamp for the region.
Halide::Internal::Stmt confine_indices(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith
