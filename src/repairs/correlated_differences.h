// Halide's simplify_correlated_differences, with no rearrangement that could overflow.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Storage that is hoisted, or shared by a kernel's threads, is sized by a bound on its extents. Those must
// cancel even where a Param could make them overflow, so there they are worked out in int64.
Halide::Internal::Stmt with_differences_cancelled(
    const Halide::Internal::Stmt &stmt,
    const std::function<Halide::Internal::Stmt(const Halide::Internal::Stmt &)> &cancel);

} // namespace boundsmith
