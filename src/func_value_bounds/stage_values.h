#pragma once

#include "src/bounds/walker.h"

namespace boundsmith {

// The bounds of each tuple element of a Func once all of its stages have run, with its arguments bound as
// bind_arguments() does. `func_bounds` has those of the Funcs that it calls.
std::vector<Bounded>
bound_stages(const Halide::Internal::Function &func, bool followed, const FuncValueBounds &func_bounds);

} // namespace boundsmith
