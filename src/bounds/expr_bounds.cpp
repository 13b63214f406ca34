#include "src/bounds/expr_bounds.h"

#include "src/bounds/plain_range.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// For index arithmetic on variables that range between literals, which the range rules alone decide.
std::optional<HalideInterval> literal_bounds(const Expr &expr, const IntervalScope &scope) {
    const std::optional<Range> range = plain_range(expr, [&](const Expr &leaf) {
        const auto *variable = leaf.as<ir::Variable>();
        const HalideInterval *entry =
            variable == nullptr || variable->param.defined() ? nullptr : scope.find(variable->name);
        return entry == nullptr ? std::nullopt : literal_range(*entry);
    });
    if (!range || (range->lo <= limits(types::int32).lo || range->hi >= limits(types::int32).hi).is_true()) {
        return std::nullopt;
    }
    const Expr least = make_literal(types::int32, range->lo);
    return HalideInterval(
        least, range->is_single().is_true() ? least : make_literal(types::int32, range->hi));
}

} // namespace

HalideInterval
to_halide(const Interval &interval, Halide::Type type, const Expr &original, const Abbreviations &names) {
    const auto spelled = [&](const Bound &bound) {
        return original.defined() && bound.node.same_as(original)
                   ? original
                   : names.spelled_out(bound.expr());
    };
    if (interval.is_point().is_true()) {
        return HalideInterval::single_point(spelled(interval.lo));
    }
    const bool has_lo = interval.lo.present.is_true();
    const bool has_hi = interval.hi.present.is_true();
    if (!has_lo && !has_hi && type.is_int_or_uint() && type.bits() <= 16) {
        return {type.min(), type.max()};
    }
    // Halide expects a uint32 of which nothing is known to have no lower bound either.
    if (!has_hi && interval.is_constant().is_true() &&
        interval.range.contains(limits(interval.type)).is_true()) {
        return HalideInterval::everything();
    }
    return {has_lo ? spelled(interval.lo) : HalideInterval::neg_inf(),
            has_hi ? spelled(interval.hi) : HalideInterval::pos_inf()};
}

HalideInterval bounds_of_expr_in_scope(
    const Expr &expr, const IntervalScope &scope, const FuncValueBounds &func_bounds, bool constant_mode,
    StepListener listener) {
    if (std::optional<HalideInterval> plain = listener ? std::nullopt : literal_bounds(expr, scope)) {
        return *std::move(plain);
    }
    // Halide drops the code that a condition's bounds rule out, and no clamp can make up for that.
    const bool firm = expr.type().is_bool();
    Abbreviations names(Abbreviations::Policy::varying_bounds);
    // A listener is shown each step's bounds, which must stand alone.
    Abbreviations *const naming = listener ? nullptr : &names;
    Walker walker(
        scope, func_bounds,
        {.constant_mode = constant_mode,
         .firm = firm,
         .is_for_solving = firm,
         .listener = std::move(listener),
         .abbreviations = naming});
    return to_halide(*walker.bound(expr).interval, expr.type().element_of(), expr, names);
}

} // namespace boundsmith
