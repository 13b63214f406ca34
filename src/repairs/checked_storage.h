// Halide's folding and hoisting of storage, with their results checked. Where one is wrong, the pass is run
// again without what the schedule asked for.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

using StoragePass = std::function<Halide::Internal::Stmt(const Halide::Internal::Stmt &)>;

// A Func that is produced in two loops may be folded in only one, and yet gets the smaller storage.
Halide::Internal::Stmt
folded_throughout(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs, const StoragePass &fold);

// Halide cannot hoist storage that a stage does not use, or whose size it would have to read from a buffer.
Halide::Internal::Stmt flattened_with_sound_hoisting(
    const Halide::Internal::Stmt &stmt, const FuncsByName &funcs, const StoragePass &flatten);

} // namespace boundsmith
