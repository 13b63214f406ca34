// Operators whose value is one of their operands: select, if_then_else, mux, let and the promises.
#include "rules/bounds.h"
#include "rules/operators.h"

namespace boundsmith {
namespace {

std::vector<Signature> choosing() {
    return at_each(types::all, [](Type t) { return Signature(t, {types::boolean, t, t}); });
}

Num chosen(const Num &condition, const Num &a, const Num &b) {
    return choose(condition == 1, a, b);
}

// An arm's interval may have been narrowed by the condition, so it holds only where that arm is chosen.
Cond chosen_is_inside(std::span<const Num> values, std::span<const Cond> inside) {
    return inside[0] && implies(values[0] == 1, inside[1]) && implies(values[0] != 1, inside[2]);
}

Range chosen_range(const Range &condition, const Range &a, const Range &b) {
    if (holds(condition.lo == 1)) {
        return a;
    }
    return holds(condition.hi == 0) ? b : hull(a, b);
}

Bounds either_arm(const Interval &condition, const Interval &a, const Interval &b) {
    if (holds(condition.range.lo == 1)) {
        return bounds_of(a);
    }
    return holds(condition.range.hi == 0) ? bounds_of(b) : hull(bounds_of(a), bounds_of(b));
}

// The condition is one of its own two bounds, so the value is what one of those would choose.
Bounds chosen_bounds(Type t, const Interval &condition, const Interval &a, const Interval &b) {
    if (holds(condition.is_constant())) {
        return either_arm(condition, a, b);
    }
    const auto under = [&](const Bound &c) {
        return Bounds{either(t, c, a.lo, b.lo), either(t, c, a.hi, b.hi)};
    };
    const Bounds when_lo = under(condition.lo);
    return holds(condition.is_point()) ? when_lo : hull(when_lo, under(condition.hi));
}

Operator::Definition identity(std::string name, Site site = Site::here()) {
    return {
        .name = std::move(name),
        .signatures = unary(types::all),
        .meaning = {[](const Num &a) { return a; }, site},
        .range = {[](const Range &a) { return a; }, site},
        .bounds = {bounds_of, site},
    };
}

} // namespace

const Operator ops::select{{
    .name = "select",
    .syntax = Syntax::node(Halide::Internal::IRNodeType::Select),
    .signatures = choosing(),
    .meaning = chosen,
    .range = chosen_range,
    .bounds = chosen_bounds,
    .premise = chosen_is_inside,
}};

// One step of a mux: whether the index names this value, the value, and the mux of the remaining ones.
// It takes the hull, as a chain of selects would make bounds that grow with every value.
const Operator ops::mux{{
    .name = "mux",
    .signatures = choosing(),
    .meaning = chosen,
    .range = chosen_range,
    .bounds = either_arm,
}};

Num ops::mux_position(Type index, size_t n) {
    return index.is_float() ? rounded(index, n) : wrapped(index, n);
}

// A variable has the bounds of the value bound to it.
const Operator ops::let{identity("let")};

// likely, require, print and their like, which return one of their arguments.
const Operator ops::pass_through{identity("pass_through")};

const Operator ops::broadcast{identity("broadcast")};

namespace {

// With two arguments the third is zero; the walker supplies it.
const Operator if_then_else{{
    .name = "if_then_else",
    .syntax = Syntax::intrinsic("if_then_else"),
    .signatures = choosing(),
    .meaning = chosen,
    .range = chosen_range,
    .bounds = chosen_bounds,
    .premise = chosen_is_inside,
}};

std::vector<Signature> promising() {
    return at_each(types::all, [](Type t) { return Signature(t, {t, t, t}); });
}

Meaning promised(const Num &value, const Num &lo, const Num &hi) {
    return {value, lo <= value && value <= hi};
}

Range promised_range(const Range &value, const Range &lo, const Range &hi) {
    return value.within(lo.lo, hi.hi);
}

Bounds promised_bounds(const Interval &value, const Interval &lo, const Interval &hi) {
    return {tightest_lower(value.lo, lo.lo), tightest_upper(value.hi, hi.hi)};
}

// The compiler's own promise is true only where it stands, so no bound may repeat it.
const Operator promise_clamped{{
    .name = "promise_clamped",
    .syntax = Syntax::intrinsic("promise_clamped"),
    .signatures = promising(),
    .hoistable = never,
    .meaning = promised,
    .range = promised_range,
    .bounds =
        [](const Interval &value, const Interval &lo, const Interval &hi) {
            return holds(value.is_point()) ? bounds_of(value) : promised_bounds(value, lo, hi);
        },
}};

// The user's promise is true everywhere.
const Operator unsafe_promise_clamped{{
    .name = "unsafe_promise_clamped",
    .syntax = Syntax::intrinsic("unsafe_promise_clamped"),
    .signatures = promising(),
    .meaning = promised,
    .range = promised_range,
    .bounds = promised_bounds,
}};

} // namespace
} // namespace boundsmith
