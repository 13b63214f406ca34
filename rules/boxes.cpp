#include "rules/boxes.h"

#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

using types::boolean;
using types::int32;

// The operands are claims about one and the same value.
Meaning one_value(const Num &a, const Num &b) {
    return {a, a == b};
}

Interval hull_of(const Interval &a, const Interval &b) {
    const Bounds bounds = hull(bounds_of(a), bounds_of(b));
    return {a.type, bounds.lo, bounds.hi, hull(a.range, b.range)};
}

// A limit can close a gap but not open one. It does close an inverted one, so the span is at least zero.
Interval narrowed_span(Type t, const Interval & /*start*/, const Interval &span, const Interval & /*limit*/) {
    return {t, Bound::missing(t), greater(span.hi, zero(t)), hull(span.range, Range::of(0))};
}

} // namespace

const IntervalRule box::hull{{
    .name = "box.union",
    .signatures = binary(types::all),
    .meaning = one_value,
    .body = hull_of,
    .premise = [](std::span<const Num>, std::span<const Cond> inside) { return inside[0] || inside[1]; },
}};

const IntervalRule box::merge{{
    .name = "box.merge",
    .signatures = {{int32, {boolean, int32, int32}}},
    .meaning = [](const Num &, const Num &a, const Num &b) { return one_value(a, b); },
    .body =
        [](Type t, const Interval &used, const Interval &always, const Interval &sometimes) {
            const Interval both = hull_of(always, sometimes);
            const Bound lo = either(t, used.hi, both.lo, always.lo);
            return Interval{t, lo, either(t, used.hi, both.hi, always.hi), both.range};
        },
    .premise =
        [](std::span<const Num> values, std::span<const Cond> inside) {
            return inside[0] && (inside[1] || (values[0] == 1 && inside[2]));
        },
}};

const IntervalRule box::intersection{{
    .name = "box.intersection",
    .signatures = binary(types::all),
    .meaning = one_value,
    .body =
        [](Type t, const Interval &a, const Interval &b) {
            const Bound lo = tightest_lower(a.lo, b.lo);
            return Interval{t, lo, tightest_upper(a.hi, b.hi), a.range.within(b.range)};
        },
}};

// Such a bound would overflow the extent, though the index itself may be known to be small.
const IntervalRule box::held_to_range{{
    .name = "box.held_to_range",
    .signatures = {{int32, {int32}}},
    .meaning = [](const Num &a) { return a; },
    .body =
        [](Type t, const Interval &a) {
            const Range whole = limits(t);
            const auto held = [&](const Bound &bound) {
                const Cond has_floor = a.range.lo > whole.lo && !is_open(a.range.lo);
                const Cond has_ceiling = a.range.hi < whole.hi && !is_open(a.range.hi);
                const Cond may_saturate = bound.is_symbolic() && !bound.affine;
                const Bound below =
                    holds(may_saturate && has_ceiling && bound.range.hi == whole.hi)
                        ? lesser(bound, Bound::constant(t, a.range.hi))
                        : bound;
                return holds(may_saturate && has_floor && bound.range.lo == whole.lo)
                           ? greater(below, Bound::constant(t, a.range.lo))
                           : below;
            };
            const Bound lo = held(a.lo);
            return Interval{t, lo, held(a.hi), a.range};
        },
}};

const IntervalRule box::overlap{{
    .name = "box.overlap",
    .signatures = {{boolean, {int32, int32}}},
    .meaning = [](const Num &a, const Num &b) { return as_number(a == b); },
    .body = [](const Interval &a, const Interval &b) { return ops::eq(boolean, a, b); },
}};

const IntervalRule box::contains{{
    .name = "box.contains",
    .signatures = at_each(types::all, [](Type t) { return Signature(boolean, {t, t, t}); }),
    .meaning =
        [](const Num &least, const Num &a, const Num &most) { return as_number(least <= a && a <= most); },
    .body =
        [](const Interval &least, const Interval &a, const Interval &most) {
            const Interval above = ops::le(boolean, least, a);
            return ops::logical_and(boolean, above, ops::le(boolean, a, most));
        },
}};

const IntervalRule box::span{{
    .name = "box.span",
    .signatures = binary(std::array{int32, types::int64}),
    .meaning = [](Type t, const Num &lo, const Num &hi) { return fitted(t, hi - lo); },
    .body = [](Type t, const Interval &lo, const Interval &hi) { return ops::sub(t, hi, lo); },
}};

const IntervalRule box::span_under_min{{
    .name = "box.span_under_min",
    .signatures = {{int32, {int32, int32, int32}}},
    .meaning =
        [](const Num &a, const Num &span, const Num &limit) { return min(a + span, limit) - min(a, limit); },
    .body = narrowed_span,
}};

const IntervalRule box::span_under_max{{
    .name = "box.span_under_max",
    .signatures = {{int32, {int32, int32, int32}}},
    .meaning =
        [](const Num &a, const Num &span, const Num &limit) { return max(a + span, limit) - max(a, limit); },
    .body = narrowed_span,
}};

const IntervalRule box::span_after_shift{{
    .name = "box.span_after_shift",
    .signatures = {{int32, {int32, int32, int32}}},
    .meaning = [](const Num &a, const Num &span, const Num &term) { return (a + span + term) - (a + term); },
    .body = [](const Interval &, const Interval &span, const Interval &) { return span; },
}};

// A loop of no iterations has bounds that are inverted, and its range says nothing.
const IntervalRule loop::counted{{
    .name = "loop.counted",
    .signatures = {{int32, {int32, int32, int32}}},
    .meaning = [](const Num &first, const Num &extent,
                  const Num &i) { return Meaning(i, first <= i && i < first + extent); },
    .body =
        [](Type t, const Interval &first, const Interval &extent, const Interval &) {
            const Bound last = plus(first.hi, minus(extent.hi, Bound::constant(t, 1)));
            const Range range = in_order(first.range.lo, first.range.hi + extent.range.hi - 1);
            return Interval{t, first.lo, last, clip(t, range)};
        },
}};

const IntervalRule loop::between{{
    .name = "loop.between",
    .signatures = {{int32, {int32, int32, int32}}},
    .meaning =
        [](const Num &first, const Num &last, const Num &i) { return Meaning(i, first <= i && i <= last); },
    .body =
        [](Type t, const Interval &first, const Interval &last, const Interval &) {
            return Interval{t, first.lo, last.hi, in_order(first.range.lo, last.range.hi)};
        },
}};

} // namespace boundsmith
