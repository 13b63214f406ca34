#pragma once

#include <Halide.h>

namespace boundsmith {

// Halide's passes read a bound as a tree. This names each large subexpression that is used twice, so the
// tree stays linear in the number of nodes. Small ones are left in place, where later passes can match them.
Halide::Expr share_through_lets(const Halide::Expr &expr);

} // namespace boundsmith
