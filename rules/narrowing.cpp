#include "rules/narrowing.h"

#include "rules/bounds.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

constexpr std::array unwrapping{types::int32, types::int64};
constexpr int farthest_limit = 15 << 27;

Interval capped(const Interval &a, const Bound &bound, const Num &most) {
    const Range range = a.range.at_most(most);
    return {
        a.type, a.lo, tightest_upper(a.hi, bound), {max(range.lo, a.range.lo), max(range.hi, a.range.lo)}};
}

Interval floored(const Interval &a, const Bound &bound, const Num &least) {
    const Range range = a.range.at_least(least);
    return {
        a.type, tightest_lower(a.lo, bound), a.hi, {min(range.lo, a.range.hi), min(range.hi, a.range.hi)}};
}

// An integer's strict limit is the next one along, unless that might wrap.
Bound next(const BoundRule &step, const Bound &bound) {
    const Bound moved = step(bound, Bound::constant(bound.type, 1));
    return holds(moved.present) ? moved : bound;
}

} // namespace

const IntervalRule narrow::at_most{{
    .name = "narrow.at_most",
    .signatures = binary(types::all),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a <= b); },
    .body = [](const Interval &a, const Interval &b) { return capped(a, b.hi, b.range.hi); },
}};

const IntervalRule narrow::at_least{{
    .name = "narrow.at_least",
    .signatures = binary(types::all),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a >= b); },
    .body = [](const Interval &a, const Interval &b) { return floored(a, b.lo, b.range.lo); },
}};

const IntervalRule narrow::less{{
    .name = "narrow.less",
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a < b); },
    .body = [](const Interval &a, const Interval &b) { return capped(a, next(minus, b.hi), b.range.hi - 1); },
}};

const IntervalRule narrow::greater{{
    .name = "narrow.greater",
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a > b); },
    .body = [](const Interval &a, const Interval &b) { return floored(a, next(plus, b.lo), b.range.lo + 1); },
}};

const IntervalRule narrow::unequal{{
    .name = "narrow.unequal",
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a != b); },
    .body =
        [](Type t, const Interval &a, const Interval &b) {
            if (holds(b.range.is_single() && a.range.lo == b.range.lo)) {
                return floored(a, next(plus, Bound::constant(t, a.range.lo)), a.range.lo + 1);
            }
            if (holds(b.range.is_single() && a.range.hi == b.range.lo)) {
                return capped(a, next(minus, Bound::constant(t, a.range.hi)), a.range.hi - 1);
            }
            return a;
        },
}};

const IntervalRule narrow::saturating{{
    .name = "narrow.saturating",
    .signatures = unary(unwrapping),
    .meaning = [](const Num &a) { return a; },
    .body =
        [](Interval a) {
            a.lo.affine = a.hi.affine = false;
            return a;
        },
}};

// A limit near the end of the type would overflow the extent of the empty region that it leaves.
const IntervalRule narrow::within_reach{{
    .name = "narrow.within_reach",
    .signatures = binary(unwrapping),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a == b); },
    .body =
        [](Type t, const Interval &limit, const Interval &own) {
            const auto reached = [&](const BoundRule &pick, const Bound &bound, const Bound &past) {
                Bound near = holds(past.present && bound.is_symbolic()) ? pick(bound, past) : bound;
                near.affine = true;
                return near;
            };
            const Bound lo = reached(lesser, limit.lo, next(plus, own.hi));
            return Interval{t, lo, reached(boundsmith::greater, limit.hi, next(minus, own.lo)), limit.range};
        },
}};

const IntervalRule narrow::with_headroom{{
    .name = "narrow.with_headroom",
    .signatures = unary(std::array{types::int32}),
    .meaning = [](const Num &a) { return Meaning(a, -farthest_limit <= a && a <= farthest_limit); },
    .body =
        [](Type t, const Interval &limit) {
            const auto held = [&](const Bound &bound) {
                const Bound above = boundsmith::greater(bound, Bound::constant(t, -farthest_limit));
                return holds(bound.present) ? lesser(above, Bound::constant(t, farthest_limit)) : bound;
            };
            return Interval{t, held(limit.lo), held(limit.hi), limit.range};
        },
    .assumes = &assumptions::modest_coordinates,
}};

const IntervalRule narrow::addend{{
    .name = "narrow.addend",
    .signatures = binary(unwrapping),
    .meaning = [](Type t, const Num &sum, const Num &other) { return fitted(t, sum - other); },
    .body = [](Type t, const Interval &sum, const Interval &other) { return ops::sub(t, sum, other); },
}};

const IntervalRule narrow::minuend{{
    .name = "narrow.minuend",
    .signatures = binary(unwrapping),
    .meaning = [](Type t, const Num &difference, const Num &other) { return fitted(t, difference + other); },
    .body = [](Type t, const Interval &difference,
               const Interval &other) { return ops::add(t, difference, other); },
}};

const IntervalRule narrow::subtrahend{{
    .name = "narrow.subtrahend",
    .signatures = binary(unwrapping),
    .meaning = [](Type t, const Num &difference, const Num &other) { return fitted(t, other - difference); },
    .body = [](Type t, const Interval &difference,
               const Interval &other) { return ops::sub(t, other, difference); },
}};

// The division is exact, so a lower bound rounds up.
const IntervalRule narrow::factor{{
    .name = "narrow.factor",
    .signatures = binary(unwrapping),
    .meaning = [](Type t, const Num &product,
                  const Num &by) { return fitted(t, product / by).where(by != 0 && product % by == 0); },
    .body =
        [](Type t, const Interval &product, const Interval &by) {
            Interval quotient = ops::div(t, product, by);
            if (holds(by.range.is_single() && by.range.lo >= 2)) {
                const Bound rounded_up = over(
                    plus(product.lo, Bound::constant(t, by.range.lo - 1)), Bound::constant(t, by.range.lo));
                quotient.lo = rounded_up;
            }
            return quotient;
        },
}};

const IntervalRule narrow::dividend{{
    .name = "narrow.dividend",
    .signatures = at_each(unwrapping, [](Type t) { return Signature(t, {t, t, t}); }),
    .meaning = [](const Num &quotient, const Num &by,
                  const Num &a) { return Meaning(a, by > 0 && a / by == quotient); },
    .body =
        [](Type t, const Interval &quotient, const Interval &by, const Interval &a) {
            if (!holds(by.range.is_single() && by.range.lo > 0)) {
                return a;
            }
            const Bound step = Bound::constant(t, by.range.lo);
            const Bound least = scaled(quotient.lo, step);
            const Bound most = plus(scaled(quotient.hi, step), Bound::constant(t, by.range.lo - 1));
            return Interval{t, tightest_lower(a.lo, least), tightest_upper(a.hi, most), a.range};
        },
}};

} // namespace boundsmith
