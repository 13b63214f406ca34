// Saturating and halving arithmetic. Each computes its sum or difference exactly.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {

const Operator ops::saturating_add{{
    .name = "saturating_add",
    .syntax = Syntax::intrinsic("saturating_add"),
    .signatures = binary(types::integers),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a + b); },
    .range = [](Type t, const Range &a, const Range &b) { return saturate(t, sum(a, b)); },
    .bounds =
        [](Type t, const Interval &a, const Interval &b) { return increasing(saturating_add, t, a, b); },
}};

const Operator ops::saturating_sub{{
    .name = "saturating_sub",
    .syntax = Syntax::intrinsic("saturating_sub"),
    .signatures = binary(types::integers),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a - b); },
    .range = [](Type t, const Range &a, const Range &b) { return saturate(t, difference(a, b)); },
    .bounds =
        [](const Interval &a, const Interval &b) {
            return Bounds{saturating_sub.at(a.lo, b.hi), saturating_sub.at(a.hi, b.lo)};
        },
}};

namespace {

Range half(const Range &a) {
    return positive_quotient(a, Range::of(2));
}

const Operator halving_add{{
    .name = "halving_add",
    .syntax = Syntax::intrinsic("halving_add"),
    .signatures = binary(types::integers),
    .affine = true,
    .meaning = [](const Num &a, const Num &b) { return (a + b) / 2; },
    .range = [](Type t, const Range &a, const Range &b) { return clip(t, half(sum(a, b))); },
    .bounds = [](Type t, const Interval &a, const Interval &b) { return increasing(halving_add, t, a, b); },
}};

const Operator rounding_halving_add{{
    .name = "rounding_halving_add",
    .syntax = Syntax::intrinsic("rounding_halving_add"),
    .signatures = binary(types::integers),
    .affine = true,
    .meaning = [](const Num &a, const Num &b) { return (a + b + 1) / 2; },
    .range =
        [](Type t, const Range &a, const Range &b) { return clip(t, half(sum(sum(a, b), Range::of(1)))); },
    .bounds = [](Type t, const Interval &a,
                 const Interval &b) { return increasing(rounding_halving_add, t, a, b); },
}};

// A negative result wraps in an unsigned type.
const Operator halving_sub{{
    .name = "halving_sub",
    .syntax = Syntax::intrinsic("halving_sub"),
    .signatures = binary(types::integers),
    .affine = true,
    .meaning = [](Type t, const Num &a, const Num &b) { return wrapped(t, (a - b) / 2); },
    .range = [](Type t, const Range &a, const Range &b) { return wrap(t, half(difference(a, b))); },
    .bounds =
        [](Type t, const Interval &a, const Interval &b) {
            return t.is_signed() ? Bounds{halving_sub.at(a.lo, b.hi), halving_sub.at(a.hi, b.lo)} : Bounds{};
        },
}};

// It is computed as a + (b - a) / 2, so it is an average only where a <= b and b - a fits.
const Operator sorted_avg{{
    .name = "sorted_avg",
    .syntax = Syntax::intrinsic("sorted_avg"),
    .signatures = binary(types::integers),
    .meaning = [](Type t, const Num &a,
                  const Num &b) { return Meaning((a + b) / 2, a <= b && b - a <= limits(t).hi); },
    .range =
        [](Type t, const Range &a, const Range &b) {
            const Num gap = limits(t).hi;
            return clip(t, half(sum(a.within(b.lo - gap, b.hi), b.within(a.lo, a.hi + gap))));
        },
    .bounds = [](Type t, const Interval &a, const Interval &b) { return increasing(halving_add, t, a, b); },
}};

} // namespace
} // namespace boundsmith
