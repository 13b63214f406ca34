// Finds the footprints that may not move steadily through a loop.
#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// For each Func, the dimensions that are read at an index which is not affine, or that a condition narrows.
std::map<std::string, std::set<size_t>>
odd_dimensions(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith
