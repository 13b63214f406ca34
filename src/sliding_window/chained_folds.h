// Halide tries to fold a Func along every loop inside its storage, from the outermost. In a chain of windows,
// each in the loop of the next, that takes cubic time and gives folds that grow along the chain.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith {

// Shows `fold` the storage of each such window just outside the loop that it slides along.
Halide::Internal::Stmt
folded_link_by_link(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs,
                    const std::function<Halide::Internal::Stmt(const Halide::Internal::Stmt &)> &fold);

} // namespace boundsmith
