// Schedules that Halide would turn into the wrong loops.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

// Changes each to one that means the same, or refuses it. The Funcs must be the copies that lowering made.
void repair_schedules(const FuncsByName &funcs);

} // namespace boundsmith
