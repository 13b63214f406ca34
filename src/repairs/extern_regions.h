#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

// Bounds inference shifts an extern stage's region in an inner loop down until it ends inside the outer one,
// for which its inputs are computed. In a tail it may then begin below that. This holds its first point
// inside too.
Halide::Internal::Stmt
with_extern_regions_inside(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith
