#include "rules/core/operator.h"

namespace boundsmith {
namespace {

// A stand-in for a missing bound is worth reporting once it is as small as a 16-bit value: x >> 24 is bounded
// whatever x is. A float's never is, since the value may be infinite.
Num closed_if_small(const Num &bound) {
    return bound.open() && !bound.is_real() && (abs(bound) <= UINT16_MAX).is_true()
               ? bound.with_open(false)
               : bound;
}

// `tighter` says whether the symbolic bound can ever beat the constant.
Bound better_bound(const Bound &symbolic, const Num &constant, Cond tighter) {
    const Cond open = is_open(constant);
    if (holds(symbolic.is_symbolic() && (tighter || open))) {
        return symbolic;
    }
    Bound bound = Bound::constant(symbolic.type, constant);
    bound.present = !open;
    return bound;
}

} // namespace

const IntervalRule settle{{
    .name = "interval.settle",
    .signatures = unary(types::all),
    .meaning = [](const Num &a) { return a; },
    .body = [](Type t, const Interval &a) -> Interval {
        if (holds(a.is_point() && a.lo.is_symbolic())) {
            return Interval::point(a.lo);
        }
        if (holds(a.is_inverted())) {
            return a;
        }
        const Num least = choose(a.lo.present, max(a.range.lo, a.lo.range.lo), a.range.lo);
        const Num most = choose(a.hi.present, min(a.range.hi, a.hi.range.hi), a.range.hi);
        const Range range{closed_if_small(min(least, most)), closed_if_small(max(least, most))};
        // An index that can only be one constant may still have no value at all, and then needs no region.
        const Cond varies = t == types::int32 || !range.is_single();
        return {t, better_bound(a.lo, range.lo, varies && a.lo.range.hi > range.lo),
                better_bound(a.hi, range.hi, varies && a.hi.range.lo < range.hi), range};
    },
}};

} // namespace boundsmith
