// Calls that are added to a recorded statement, to say what only its Funcs know.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith::marks {

// (Func, variable, its bound, the bound of its RDom)
inline constexpr const char *reduction_bound = "boundsmith.reduction_end";
// At the start of a production: (Func, whether it is given, whether it is handed on, whether it is an extern
// stage that reads a buffer)
inline constexpr const char *production = "boundsmith.production";
// Then for each stage: (Func, and for each dimension whether the stage is pure in it, its min and its max)
inline constexpr const char *meant_region = "boundsmith.region";
// Then, with stock's passes: (Func, why its ring buffer or its being async may lose a value)
inline constexpr const char *unsound_producer = "boundsmith.unsound_producer";
// Inside a Func's storage: (its dimensions, from the one that is densest)
inline constexpr const char *storage_order = "boundsmith.storage_order";
// Before a store: (the number of its stage)
inline constexpr const char *stage = "boundsmith.stage";
// In place of an index: (the index, what it was before the fold)
inline constexpr const char *unfolded = "boundsmith.unfolded";
// In place of a load: (the load, the bounds that stock has for its value and clamps it to in an index)
inline constexpr const char *value_bounds = "boundsmith.value_bounds";

Halide::Internal::Stmt with_reduction_bounds(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

// For the statement that storage_folding made of `before`. A bound_storage takes effect in it, with its
// check.
Halide::Internal::Stmt with_productions(
    const Halide::Internal::Stmt &folded, const Halide::Internal::Stmt &before, const FuncsByName &funcs);

Halide::Internal::Stmt
with_value_bounds(const Halide::Internal::Stmt &stmt, const Halide::Internal::FuncValueBounds &values);

Halide::Internal::Stmt with_unsound_producers(const Halide::Internal::Stmt &stmt, const FuncsByName &funcs);

} // namespace boundsmith::marks
