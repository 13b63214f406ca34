// Halide numbers a ring buffer's slots from the loops between its storage and its use, and lets an async
// producer run one iteration ahead. That is safe only if iterations that follow one another differ in slot.
#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// Takes `async` and ring buffers from the Funcs for which Halide cannot make them work. It comes before
// folding, which gives an async Func its semaphores.
void keep_sound_async_producers(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

// The Funcs that would need that, or the next, each with its fault. Nothing is changed.
std::map<std::string, std::string>
unsound_producers(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

// Halide's numbering is right only for inner loops that start at zero.
Halide::Internal::Stmt
with_ring_loops_from_zero(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith
