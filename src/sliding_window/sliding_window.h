// In place of Halide's sliding_window.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

// Where a Func is stored outside the loop that computes it, each iteration computes only what is new.
Halide::Internal::Stmt slide_windows(const Halide::Internal::Stmt &program, const FuncsByName &funcs);

} // namespace boundsmith
