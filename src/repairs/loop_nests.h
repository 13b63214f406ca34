// Repairs to the loop nests that Halide builds from a schedule, before any bounds are inferred.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

Halide::Internal::Stmt repair_loop_nests(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith
