#pragma once

#include "src/bounds/walker.h"

namespace boundsmith {

// What Halide's function of this name promises, from the proved rules. docs/architecture.md has the contract.
HalideInterval bounds_of_expr_in_scope(
    const Expr &expr, const IntervalScope &scope, const FuncValueBounds &func_bounds = {},
    bool constant_mode = false, StepListener listener = {});

// As Halide's passes take them, with its sentinels for missing bounds. A bound that is `original` stays so.
HalideInterval to_halide(const Interval &interval, Halide::Type type, const Expr &original = {},
                         const Abbreviations &names = Abbreviations());

} // namespace boundsmith
