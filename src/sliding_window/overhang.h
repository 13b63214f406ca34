// What a Func's loops do beyond the region that they are given, and in what order they go.
#pragma once

#include "src/ir/funcs.h"

namespace boundsmith::sliding {

// Of one dimension, over all stages.
struct Overhang {
    // Whether points above the region may be changed.
    bool above = false;
    // Points below it may be changed if it is shorter than this. Undefined if they may be at any extent.
    Expr least_extent = 1;

    bool below() const { return !least_extent.defined() || !Halide::Internal::is_const_one(least_extent); }
};

Overhang overhang_of(const Halide::Internal::Function &func, size_t dimension);

// Whether each update's site there is the dimension's own variable.
bool is_pure_in(const Halide::Internal::Function &func, size_t dimension);

// Whether its loops go up that dimension, which has this extent, and pass no point again once they have left
// it.
bool rises_once(const Halide::Internal::Function &func, size_t dimension, const Expr &extent);

} // namespace boundsmith::sliding
