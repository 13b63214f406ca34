// The parts of a Func that its value bounds depend on.
#pragma once

#include "src/engine/walker.h"

namespace boundsmith {

// Each name ranges between two variables of its own.
IntervalScope any_region_of(const std::vector<std::string> &names);

// From its directive, or else the default.
ValueBounds value_bounds_of(const Halide::Internal::Function &func);

// Binds the Func's arguments: to stand-ins if `followed`, and otherwise to any value. An argument that an
// update does not leave in place is always any value.
Place bind_arguments(const Halide::Internal::Function &func, bool followed, Walker &walker);

// The definition, its specializations, and theirs.
void for_each_variant(const Halide::Internal::Definition &definition,
                      const std::function<void(const Halide::Internal::Definition &)> &visit);

// Each variant of the pure definition and of every update.
void for_each_stage(const Halide::Internal::Function &func,
                    const std::function<void(const Halide::Internal::Definition &)> &visit);

// Whether the expression has a call that `is_it`.
bool has_call(const Expr &expr, const std::function<bool(const Halide::Internal::Call &)> &is_it);

} // namespace boundsmith
