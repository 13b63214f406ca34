#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// Writes into the statement what may be believed of each Func read that reaches an index or a condition:
// as a promise, which costs nothing, where the read is valid, and as a clamp where it may not be. Later
// queries on the statement believe nothing else, so a bound that sizes a buffer is one that the code forces.
Halide::Internal::Stmt
clamp_unsafe_accesses(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs, FuncValueBounds &table);

} // namespace boundsmith
