// +, -, *, min, max, abs and absd.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {

using Node = Halide::Internal::IRNodeType;

const Operator ops::add{{
    .name = "add",
    .syntax = Syntax::node(Node::Add),
    .signatures = binary(types::all),
    .affine = true,
    .meaning = [](Type t, const Num &a, const Num &b) { return fitted(t, a + b); },
    .range = [](Type t, const Range &a, const Range &b) { return fit(t, sum(a, b)); },
    .bounds = [](const Interval &a, const Interval &b) -> Bounds {
        if (may_wrap(a.type, sum(a.range, b.range))) {
            return {};
        }
        return {plus(a.lo, b.lo), plus(a.hi, b.hi)};
    },
}};

const Operator ops::sub{{
    .name = "sub",
    .syntax = Syntax::node(Node::Sub),
    .signatures = binary(types::all),
    .affine = true,
    .meaning = [](Type t, const Num &a, const Num &b) { return fitted(t, a - b); },
    .range = [](Type t, const Range &a, const Range &b) { return fit(t, difference(a, b)); },
    .bounds = [](const Interval &a, const Interval &b) -> Bounds {
        if (may_wrap(a.type, difference(a.range, b.range))) {
            return {};
        }
        return {minus(a.lo, b.hi), minus(a.hi, b.lo)};
    },
}};

namespace {

// A negative factor swaps the bounds. If its sign is known only at run time, so is the choice.
Bounds scale_bounds(const Interval &a, const Interval &factor) {
    const Bound of_lo = scaled(a.lo, factor.lo);
    const Bound of_hi = scaled(a.hi, factor.lo);
    if (holds(factor.range.lo >= 0)) {
        return {of_lo, of_hi};
    }
    if (holds(factor.range.hi <= 0)) {
        return {of_hi, of_lo};
    }
    const Bound in_order = ops::le.at(types::boolean, zero(a.type), factor.lo);
    return {either(a.type, in_order, of_lo, of_hi), either(a.type, in_order, of_hi, of_lo)};
}

} // namespace

const Operator ops::mul{{
    .name = "mul",
    .syntax = Syntax::node(Node::Mul),
    .signatures = binary(types::all),
    .meaning = [](Type t, const Num &a, const Num &b) { return fitted(t, a * b); },
    .range = [](Type t, const Range &a, const Range &b) { return fit(t, product(a, b)); },
    .bounds = [](const Interval &a, const Interval &b) -> Bounds {
        if (may_wrap(a.type, product(a.range, b.range))) {
            return {};
        }
        if (holds(b.is_point())) {
            return scale_bounds(a, b);
        }
        if (holds(a.is_point())) {
            return scale_bounds(b, a);
        }
        if (holds(a.lo.present && b.lo.present && a.lo.range.lo >= 0 && b.lo.range.lo >= 0)) {
            return {times(a.lo, b.lo), times(a.hi, b.hi)};
        }
        return corners(bounds_of(a), bounds_of(b), [](const Bound &x, const Bound &y) {
            return times(x, y);
        });
    },
}};

const Operator ops::min{{
    .name = "min",
    .syntax = Syntax::node(Node::Min),
    .signatures = binary(types::all),
    .affine = true,
    .meaning = [](const Num &a, const Num &b) { return boundsmith::min(a, b); },
    .range = [](const Range &a,
                const Range &b) { return Range{boundsmith::min(a.lo, b.lo), boundsmith::min(a.hi, b.hi)}; },
    .bounds = [](const Interval &a,
                 const Interval &b) { return Bounds{lesser(a.lo, b.lo), tightest_upper(a.hi, b.hi)}; },
}};

const Operator ops::max{{
    .name = "max",
    .syntax = Syntax::node(Node::Max),
    .signatures = binary(types::all),
    .affine = true,
    .meaning = [](const Num &a, const Num &b) { return boundsmith::max(a, b); },
    .range = [](const Range &a,
                const Range &b) { return Range{boundsmith::max(a.lo, b.lo), boundsmith::max(a.hi, b.hi)}; },
    .bounds = [](const Interval &a,
                 const Interval &b) { return Bounds{tightest_lower(a.lo, b.lo), greater(a.hi, b.hi)}; },
}};

// Of an integer it is unsigned, so it is exact even for the most negative one.
const Operator ops::abs{{
    .name = "abs",
    .syntax = Syntax::intrinsic("abs"),
    .signatures = at_each(types::signed_integers, [](Type t) { return Signature(t.as_unsigned(), {t}); }) +
                  unary(types::floats),
    .affine = true,
    .meaning = [](const Num &a) { return boundsmith::abs(a); },
    .range = [](Type t, const Range &a) { return clip(t, magnitude(a)); },
    .bounds =
        [](Type t, const Interval &a) {
            const Bound at_most_zero = holds(a.hi.present) ? lesser(a.hi, zero(a.type)) : zero(a.type);
            const Bound nearest_to_zero = holds(a.lo.present) ? greater(a.lo, at_most_zero) : at_most_zero;
            const Bound of_lo = abs.at(t, a.lo);
            const Bound lo = abs.at(t, nearest_to_zero);
            return Bounds{lo, greater(of_lo, abs.at(t, a.hi))};
        },
}};

const Operator ops::absd{{
    .name = "absd",
    .syntax = Syntax::intrinsic("absd"),
    .signatures = at_each(types::integers, [](Type t) { return Signature(t.as_unsigned(), {t, t}); }),
    .affine = true,
    .meaning = [](const Num &a, const Num &b) { return boundsmith::abs(a - b); },
    .range = [](Type t, const Range &a, const Range &b) { return clip(t, magnitude(difference(a, b))); },
    .bounds =
        [](Type t, const Interval &a, const Interval &b) {
            const Bound one_way = absd.at(t, a.hi, b.lo);
            return Bounds{{}, greater(one_way, absd.at(t, a.lo, b.hi))};
        },
}};

} // namespace boundsmith
