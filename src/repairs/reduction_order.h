// Halide refuses to reorder RVars whose order matters, but lets a fuse do so.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Turns a fuse the other way round if that restores the order, and otherwise throws a CompileError.
void keep_reduction_order(const Halide::Internal::Function &func, Halide::Internal::Definition stage);

} // namespace boundsmith
