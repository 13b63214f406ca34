#pragma once

#include "src/bounds/value_table.h"
#include "src/ir/funcs.h"

namespace boundsmith {

// An entry for each tuple element of each Func, and a summary for those whose bounds follow their
// arguments. `order` has producers first. Lowering reads only the entries that can reach an index.
FuncValueBounds compute_function_value_bounds(
    const std::vector<std::string> &order, const FuncsByName &funcs, bool is_for_lowering = false);

} // namespace boundsmith
