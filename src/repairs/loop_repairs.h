// Some of Halide's passes solve a condition on a loop, and can misuse the solution. Whether that shows
// depends on the bounds, so the engine's would set off faults that stock's happen to miss.
#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// sliding_window solves for the iterations from which a window would fill, and rewinds to the last of them
// though there may be none. With no solution, it fills the window in the first iteration.
HalideInterval if_surely_inhabited(const HalideInterval &solution);

// trim_no_ops turns `r + x < length` into a loop that ends at `length - x`, which overflows for some data.
Halide::Internal::Stmt saturate_trimmed_loops(const Halide::Internal::Stmt &stmt);

// A blend asks whether its tile was shifted by `min(likely(a), b) == a`, which Halide can simplify wrongly.
// This gives `a <= b`, or an undefined Expr for any other test.
Halide::Expr as_test_for_a_shift(const Halide::Internal::EQ &test);

} // namespace boundsmith
