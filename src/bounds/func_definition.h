// The parts of a Func that its value bounds depend on.
#pragma once

#include "src/bounds/walker.h"
#include "src/ir/funcs.h"

namespace boundsmith {

// Each name ranges between two variables of its own.
IntervalScope any_region_of(const std::vector<std::string> &names);

// From its directive, or else the default.
ValueBounds value_bounds_of(const Halide::Internal::Function &func);

// Binds the Func's arguments: to stand-ins if `followed`, and otherwise to any value. An argument that an
// update does not leave in place is always any value.
Place bind_arguments(const Halide::Internal::Function &func, bool followed, Walker &walker);

} // namespace boundsmith
