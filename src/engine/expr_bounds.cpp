#include "src/engine/expr_bounds.h"

#include "src/engine/share_through_lets.h"

namespace boundsmith {

HalideInterval to_halide(const Interval &interval, const Expr &expr) {
    const auto spelled = [&](const End &end) {
        return end.node.same_as(expr) ? expr : share_through_lets(end.expr());
    };
    if (interval.is_point().is_true()) {
        return HalideInterval::single_point(spelled(interval.lo));
    }
    const bool has_lo = interval.lo.present.is_true();
    const bool has_hi = interval.hi.present.is_true();
    const Halide::Type type = expr.type().element_of();
    if (!has_lo && !has_hi && type.is_int_or_uint() && type.bits() <= 16) {
        return {type.min(), type.max()};
    }
    // Halide expects a uint32 of which nothing is known to have no lower end either.
    if (!has_hi && interval.is_constant().is_true() &&
        interval.range.contains(limits(interval.type)).is_true()) {
        return HalideInterval::everything();
    }
    return {has_lo ? spelled(interval.lo) : HalideInterval::neg_inf(),
            has_hi ? spelled(interval.hi) : HalideInterval::pos_inf()};
}

HalideInterval bounds_of_expr_in_scope(
    const Expr &expr, const IntervalScope &scope, const Halide::Internal::FuncValueBounds &func_bounds,
    bool constant_mode, StepListener listener) {
    return to_halide(Walker(scope, func_bounds, constant_mode, std::move(listener)).bound(expr), expr);
}

} // namespace boundsmith
