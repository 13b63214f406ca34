#include "rules/bounds.h"

#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

Num held(Type type, const Num &ideal) {
    return type.is_float() ? nearest(type, ideal) : saturated(type, ideal);
}

Bound marked(Bound bound, Cond affine) {
    bound.affine = affine;
    return bound;
}

bool is_the_constant(const Bound &bound, int value, Site site = Site::here()) {
    return holds(bound.range.lo == value && bound.range.hi == value, site);
}

// Halide's solver negates a negative factor, and never returns if that leaves it as it was.
Bound product_of(const Bound &a, const Bound &b, Cond affine) {
    const Range ideal = product(a.range, b.range);
    const Num least = limits(a.type).lo;
    if (a.type.is_signed() && holds((a.range.hi == least || b.range.hi == least) && !ideal.is_single())) {
        return Bound::missing(a.type);
    }
    return without_wrapping(ops::mul, ideal, a, b, affine);
}

} // namespace

Bound without_wrapping(const Operator &op, const Range &ideal, const Bound &a, const Bound &b, Cond affine) {
    const Type t = a.type;
    if (t.is_float() || holds(fits(t, ideal))) {
        return marked(op.at(a, b), affine);
    }
    if (t.wraps()) {
        return Bound::missing(t);
    }
    if (holds(affine && !ideal.is_single())) {
        return marked(op.assuming(assumptions::affine_ends, t, a, b), true);
    }
    if (t.bits == 64) {
        return Bound::missing(t);
    }
    const Bound wide_a = converted(types::int64, a);
    const Bound wide = op.at(wide_a, converted(b.type.with_bits(64), b));
    return marked(ops::saturating_cast.at(t, wide), false);
}

const BoundRule plus{{
    .name = "end.plus",
    .signatures = binary(types::all),
    .meaning = [](Type t, const Num &a, const Num &b) { return held(t, a + b); },
    .body =
        [](const Bound &a, const Bound &b) {
            if (is_the_constant(b, 0)) {
                return a;
            }
            return without_wrapping(ops::add, sum(a.range, b.range), a, b, a.affine && b.affine);
        },
}};

const BoundRule minus{{
    .name = "end.minus",
    .signatures = binary(types::all),
    .meaning = [](Type t, const Num &a, const Num &b) { return held(t, a - b); },
    .body =
        [](const Bound &a, const Bound &b) {
            if (is_the_constant(b, 0)) {
                return a;
            }
            return without_wrapping(ops::sub, difference(a.range, b.range), a, b, a.affine && b.affine);
        },
}};

const BoundRule scaled{{
    .name = "end.scaled",
    .signatures = binary(types::all),
    .meaning = [](Type t, const Num &a, const Num &b) { return held(t, a * b); },
    .body =
        [](const Bound &a, const Bound &factor) {
            if (is_the_constant(factor, 1)) {
                return a;
            }
            return product_of(a, factor, a.affine);
        },
}};

const BoundRule times{{
    .name = "end.times",
    .signatures = binary(types::all),
    .meaning = [](Type t, const Num &a, const Num &b) { return held(t, a * b); },
    .body = [](const Bound &a, const Bound &b) { return product_of(a, b, false); },
}};

// Only the most negative value over -1 overflows.
const BoundRule over{{
    .name = "end.over",
    .signatures = binary(types::all),
    .meaning =
        [](Type t, const Num &a, const Num &b) { return Meaning(held(t, a / b), !t.is_float() || b != 0); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            const Range ideal =
                t.is_float() ? a.range : hull(nonzero_quotient(a.range, b.range), Range::of(0));
            return without_wrapping(ops::div, ideal, a, b, a.affine && b.affine);
        },
}};

const BoundRule lesser{{
    .name = "end.lesser",
    .signatures = binary(types::all),
    .meaning = [](const Num &a, const Num &b) { return min(a, b); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            if (holds(a.range.hi <= b.range.lo || same(a, b))) {
                return a;
            }
            return holds(b.range.hi <= a.range.lo) ? b : (t.is_bool() ? ops::logical_and : ops::min).at(a, b);
        },
}};

const BoundRule greater{{
    .name = "end.greater",
    .signatures = binary(types::all),
    .meaning = [](const Num &a, const Num &b) { return max(a, b); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            if (holds(a.range.lo >= b.range.hi || same(a, b))) {
                return a;
            }
            return holds(b.range.lo >= a.range.hi) ? b : (t.is_bool() ? ops::logical_or : ops::max).at(a, b);
        },
}};

const BoundRule either{{
    .name = "end.either",
    .signatures = at_each(types::all, [](Type t) { return Signature(t, {types::boolean, t, t}); }),
    .meaning = [](const Num &c, const Num &a, const Num &b) { return choose(c == 1, a, b); },
    .body =
        [](Type t, const Bound &c, const Bound &a, const Bound &b) {
            if (holds(c.range.lo == 1 || same(a, b))) {
                return a;
            }
            return holds(c.range.hi == 0) ? b : marked(ops::select.at(t, c, a, b), a.affine && b.affine);
        },
}};

const BoundRule converted{{
    .name = "end.converted",
    .signatures = at_each(
        types::integers_and_bool, types::all, [](Type to, Type from) { return Signature(to, {from}); }),
    .meaning = [](Type t, const Num &a) { return saturated(t, a.is_real() ? truncate(a) : a); },
    .body =
        [](Type t, const Bound &a) {
            // A float bound with no limit of its own may be infinite, whatever its type's finite values are.
            const Range whole = a.type.is_float() ? truncated(types::integer, a.range) : a.range;
            const Cond is_finite =
                !a.type.is_float() || !(is_open(a.range.lo) || is_open(a.range.hi)) || a.type.bits > 16;
            if (holds(fits(t, whole) && is_finite)) {
                return ops::cast.at(t, a);
            }
            // A coordinate as a float, give or take a little, is still built like one.
            const Cond is_near = Range{limits(t).lo * 2, limits(t).hi * 2}.contains(whole) && is_finite;
            if (a.type.is_float() && t.overflow_is_undefined() &&
                holds(a.affine && is_near && !a.range.is_single())) {
                return ops::cast.assuming(assumptions::affine_ends, t, a);
            }
            return ops::saturating_cast.at(t, a);
        },
}};

Bound tightest_upper(const Bound &a, const Bound &b) {
    if (!holds(a.present)) {
        return b;
    }
    return holds(b.present) ? lesser(a, b) : a;
}

Bound tightest_lower(const Bound &a, const Bound &b) {
    if (!holds(a.present)) {
        return b;
    }
    return holds(b.present) ? greater(a, b) : a;
}

Bounds confined(const Interval &a, const Range &limits) {
    const Bound least = Bound::constant(a.type, limits.lo);
    const Bound most = Bound::constant(a.type, limits.hi);
    const auto confine = [&](const Bound &bound) { return greater(lesser(bound, most), least); };
    const Bound lo = holds(a.lo.present) ? confine(a.lo) : least;
    if (holds(a.is_point())) {
        return {lo, lo};
    }
    return {lo, holds(a.hi.present) ? confine(a.hi) : most};
}

} // namespace boundsmith
