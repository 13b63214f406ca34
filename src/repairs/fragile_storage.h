// Halide ignores fold_storage where a footprint has constant bounds, and checks it at run time where the
// footprint does not move steadily. Its ring buffers overlap where the footprint changes size. Stock's bounds
// are constant for many indices whose bounds ours follow.
#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// For a Func whose footprint is not affine. Halide is left to fold it, which it does only where that is safe,
// and a ring buffer becomes one buffer that its consumer fills.
Halide::Internal::Stmt relax_fragile_storage(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

bool has_a_fold(const Halide::Internal::Function &func);

// Each of these is a fall-back.
void drop_all_folds(const Halide::Internal::Function &func, const std::string &why);
void drop_ring_buffer(Halide::Internal::Function func, const FuncsByName &funcs, const std::string &why);
void drop_async(Halide::Internal::Function func, const FuncsByName &funcs, const std::string &why);

// For a Func whose footprint has grown past what its schedule was written for. Halide is left to fold it.
void allow_any_footprint(const Halide::Internal::Function &func, const FuncsByName &funcs);

} // namespace boundsmith
