// Division and modulo: Euclidean, toward zero, and on floats.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

using Node = Halide::Internal::IRNodeType;

// An integer divided by zero is zero.
Range with_zero_divisor(const Range &otherwise, const Range &divisor) {
    if (!holds(divisor.contains(0))) {
        return otherwise;
    }
    return holds(divisor.is_single()) ? Range::of(0) : hull(otherwise, Range::of(0));
}

Bounds invariant_divisor_bounds(const Interval &a, const Interval &b) {
    const auto quotient = [&](const Bound &bound) {
        return a.type.is_float() ? ops::div.assuming(assumptions::finite_floats, a.type, bound, b.lo)
                                 : over(bound, b.lo);
    };
    Bounds bounds{quotient(a.lo), quotient(a.hi)};
    if (holds(b.range.lo >= 0)) {
        return bounds;
    }
    if (holds(b.range.hi <= 0)) {
        return {bounds.hi, bounds.lo};
    }
    const Bound in_order = ops::lt.at(types::boolean, zero(a.type), b.lo);
    return {either(a.type, in_order, bounds.lo, bounds.hi), either(a.type, in_order, bounds.hi, bounds.lo)};
}

Bounds div_bounds(const Interval &a, const Interval &b) {
    const Type t = a.type;
    if (t.is_integer() && may_wrap(t, nonzero_quotient(a.range, b.range))) {
        return {};
    }
    if (holds(b.is_point())) {
        return invariant_divisor_bounds(a, b);
    }
    if (!holds(b.range.contains(0))) {
        return corners(bounds_of(a), confined(b, b.range), [](const Bound &x, const Bound &y) {
            return over(x, y);
        });
    }
    if (t.is_float()) {
        return {};
    }
    // Dividing an integer never makes it larger.
    if (holds(a.range.lo >= 0 && b.range.lo >= 0)) {
        return {{}, a.hi};
    }
    const Bounds mirrored{minus(zero(t), a.hi), minus(zero(t), a.lo)};
    return hull(bounds_of(a), mirrored);
}

Bound below_divisor(const Interval &b) {
    const Bound one = Bound::constant(b.type, 1);
    if (holds(b.hi.present && b.range.lo >= 0)) {
        return minus(greater(b.hi, one), one);
    }
    if (b.type.is_signed() && holds(b.lo.present && b.hi.present)) {
        const Bound of_hi = minus(greater(b.hi, one), one);
        return greater(of_hi, minus(Bound::constant(b.type, -1), b.lo));
    }
    return Bound::missing(b.type);
}

// A dividend's symbolic limit is the last resort even where it is less, as it makes allocations vary.
Bound greatest_remainder(const Interval &a, const Interval &b) {
    Bound most = below_divisor(b);
    if (!holds(a.range.lo >= 0 && a.hi.present)) {
        return most;
    }
    if (!holds(most.present)) {
        return a.hi;
    }
    return holds(most.is_symbolic() && !a.hi.is_symbolic()) ? lesser(most, a.hi) : most;
}

} // namespace

// Rounds so that the remainder is not negative. The most negative value over -1 overflows.
const Operator ops::div{{
    .name = "div",
    .syntax = Syntax::node(Node::Div),
    .signatures = binary(types::all),
    .affine = true,
    .meaning =
        [](Type t, const Num &a, const Num &b) { return fitted(t, a / b).where(!t.is_float() || b != 0); },
    .range =
        [](Type t, const Range &a, const Range &b) {
            if (t.is_float()) {
                return holds(b.contains(0)) ? anything(t) : fit(t, real_quotient(a, b));
            }
            return with_zero_divisor(fit(t, nonzero_quotient(a, b)), b);
        },
    .bounds = div_bounds,
}};

// On integers it is never negative, and x % 0 is 0. On floats it is a - b * floor(a / b), which has the sign
// of b.
const Operator ops::mod{{
    .name = "mod",
    .syntax = Syntax::node(Node::Mod),
    .signatures = binary(types::all),
    .meaning =
        [](Type t, const Num &a, const Num &b) {
            return t.is_float() ? Meaning(nearest(t, a - b * floor(a / b)), b != 0) : Meaning(a % b);
        },
    .range = [](Type t, const Range &a,
                const Range &b) { return t.is_float() ? hull(b, Range::of(0)) : clip(t, modulo(a, b)); },
    .bounds = [](Type t, const Interval &a, const Interval &b) -> Bounds {
        if (t.is_float()) {
            return hull(bounds_of(b), {zero(t), zero(t)});
        }
        return {{}, greatest_remainder(a, b)};
    },
}};

namespace {

// C's division traps on these, so a bound may repeat one only where they cannot happen.
Cond never_traps(Type t, const Range &a, const Range &b) {
    return !b.contains(0) && !(b.contains(-1) && a.contains(limits(t).lo));
}

// `euclidean` of the size of a, with the sign of a.
Meaning toward_zero(Type t, const Num &a, const Num &b, Num (*euclidean)(const Num &, const Num &)) {
    return {choose(a < 0, -euclidean(-a, b), euclidean(a, b)), never_traps(t, Range::of(a), Range::of(b))};
}

Range toward_zero(Type t, const Range &a, const Range &b, const RangeRule &euclidean) {
    return clip(t, by_sign(
                       a, [&](const Range &part) { return negated(euclidean(negated(part), b)); },
                       [&](const Range &part) { return euclidean(part, b); }));
}

const Operator div_round_to_zero{{
    .name = "div_round_to_zero",
    .syntax = Syntax::intrinsic("div_round_to_zero"),
    .signatures = binary(types::signed_integers),
    .affine = true,
    .hoistable = never_traps,
    .meaning = [](Type t, const Num &a, const Num &b) { return toward_zero(t, a, b, operator/); },
    .range = [](Type t, const Range &a, const Range &b) { return toward_zero(t, a, b, nonzero_quotient); },
    .bounds = [](Type t, const Interval &a, const Interval &b) -> Bounds {
        if (holds(b.is_point() && b.lo.range.lo >= 1)) {
            return {div_round_to_zero.at(a.lo, b.lo), div_round_to_zero.at(a.hi, b.lo)};
        }
        const Bounds mirrored{minus(zero(t), a.hi), minus(zero(t), a.lo)};
        return hull(bounds_of(a), mirrored);
    },
}};

const Operator mod_round_to_zero{{
    .name = "mod_round_to_zero",
    .syntax = Syntax::intrinsic("mod_round_to_zero"),
    .signatures = binary(types::signed_integers),
    .hoistable = never_traps,
    .meaning = [](Type t, const Num &a, const Num &b) { return toward_zero(t, a, b, operator%); },
    .range = [](Type t, const Range &a, const Range &b) { return toward_zero(t, a, b, modulo); },
    .bounds = [](Type t, const Interval &a, const Interval &b) -> Bounds {
        if (holds(b.is_constant() && b.lo.present && b.hi.present)) {
            return {};
        }
        return hull(bounds_of(a), {zero(t), zero(t)});
    },
}};

} // namespace
} // namespace boundsmith
