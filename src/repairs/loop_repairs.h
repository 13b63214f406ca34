// Repairs to the limits of loops, and to the tests of their tails.
#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Partitioning and trimming turn `r + x < length` into a loop that ends at `length - x`, which overflows for
// some data. This has each let with one of these in its name computed in int64, where that may happen.
Halide::Internal::Stmt
with_exact_loop_limits(const Halide::Internal::Stmt &stmt, const std::array<std::string_view, 2> &marks);

// A blend asks whether its tile was shifted by `min(likely(a), b) == a`, which Halide can simplify wrongly.
// This gives `a <= b`, or an undefined Expr for any other test.
Halide::Expr as_test_for_a_shift(const Halide::Internal::EQ &test);

// Partitioning replaces a min, a max, a select or a condition wherever that very node stands. The copies of
// an unrolled loop share nodes whose variables differ, so each is given its own.
Halide::Internal::Stmt with_choices_unshared(const Halide::Internal::Stmt &stmt);

// So does stage_strided_loads, which widens a load by what is loaded beside it in any one of its places.
Halide::Internal::Stmt with_vector_loads_unshared(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
