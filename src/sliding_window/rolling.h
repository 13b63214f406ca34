// A window in registers. Each iteration moves the old values down to their new places, and computes the rest.
#pragma once

#include <Halide.h>

namespace boundsmith::sliding {

struct Roll {
    Halide::Internal::Function func;
    size_t dimension;
    // The point in the first place, now and in the iteration before.
    Halide::Expr origin;
    Halide::Expr last_origin;
    Halide::Expr first_new;
};

Halide::Internal::Stmt rolled(const Halide::Internal::Stmt &body, const Roll &roll);

} // namespace boundsmith::sliding
