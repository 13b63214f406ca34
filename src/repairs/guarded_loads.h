// Halide joins `if (a) { if (b) ... }` into `if (a && b)`, and evaluates both. If b loads, it then does so
// where the bounds said that it would not.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Tests each part of such a condition that loads only once the parts before it, and all that do not load,
// hold. Likewise for a load that only the arms of if_then_else use.
Halide::Internal::Stmt with_loads_behind_their_guards(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
