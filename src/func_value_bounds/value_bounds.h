#pragma once

#include "src/engine/value_table.h"

namespace boundsmith {

using FuncsByName = std::map<std::string, Halide::Internal::Function>;

// An entry for each tuple element of each Func, and a summary for those whose bounds follow their
// arguments. `order` has producers first. Lowering reads only the entries that can reach an index.
FuncValueBounds compute_function_value_bounds(
    const std::vector<std::string> &order, const FuncsByName &funcs, bool is_for_lowering = false);

} // namespace boundsmith
