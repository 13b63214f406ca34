#include "src/bounds/expr_bounds.h"

int main() { // NOLINT(bugprone-exception-escape)
    const Halide::Var x("x");
    boundsmith::IntervalScope scope;
    scope.push("x", {-7, 19});
    const boundsmith::HalideInterval bounds = boundsmith::bounds_of_expr_in_scope(x << 1, scope);
    return Halide::Internal::is_const(bounds.min, -14) && Halide::Internal::is_const(bounds.max, 38) ? 0 : 1;
}
