// Folding leaves only a coordinate's remainder. These notes keep the coordinate, so that a load can tell
// whether its place in the fold still holds what it wants.
#pragma once

#include "src/ir/funcs.h"
#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

// Runs Halide's pass. Each folded index then has its coordinate as a note, and the min of each folded
// dimension of a Realize has the min and extent from before.
Stmt folded_with_notes(const Stmt &stmt, const FuncsByName &funcs,
                       const std::function<Stmt(const Stmt &)> &fold);

// Whether every access to that dimension still has its note.
bool has_notes_throughout(const ir::Realize &storage, size_t dimension);

} // namespace boundsmith::sanitizer
