// The Funcs whose values can reach an index.
#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// With all that they call.
std::set<std::string> funcs_behind_accesses(const FuncsByName &funcs);

// Only those that steer a definition which, by this table, has an unbounded access.
std::set<std::string> funcs_behind_unbounded_accesses(const FuncsByName &funcs, const FuncValueBounds &table);

} // namespace boundsmith
