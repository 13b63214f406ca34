#include "rules/slopes.h"

#include "rules/ideal.h"

namespace boundsmith {
namespace {

using types::integer;

const std::vector<Signature> &of_three() {
    static const std::vector<Signature> signatures{{integer, {integer, integer, integer}}};
    return signatures;
}

Cond is_flat(const Range &slope) {
    return slope.lo == 0 && slope.hi == 0;
}

Cond is_a_bool(const Num &value) {
    return value == 0 || value == 1;
}

} // namespace

Range slope::any(Type type) {
    const Num span = limits(type).hi - limits(type).lo;
    return {(-span).with_open(!type.is_bool()), span.with_open(!type.is_bool())};
}

const RangeRule slope::product{{
    .name = "slope.product",
    .signatures = of_three(),
    .meaning = [](const Num &a, const Num &step, const Num &by) { return (a + step) * by - a * by; },
    .body = [](const Range & /*a*/, const Range &step,
               const Range &by) { return corners(step, by, std::multiplies<>()); },
}};

// The remainder may carry, so the steepest slope rounds up. a / -b is -(a / b).
const RangeRule slope::quotient{{
    .name = "slope.quotient",
    .signatures = of_three(),
    .precondition =
        [](const Range & /*a*/, const Range & /*step*/, const Range &by) { return by.is_single(); },
    .meaning = [](const Num &a, const Num &step, const Num &by) { return (a + step) / by - a / by; },
    .body =
        [](const Range & /*a*/, const Range &step, const Range &by) {
            if (holds(by.lo == 0)) {
                return Range::of(0);
            }
            const bool falls = holds(by.lo < 0);
            const Num size = falls ? -by.lo : by.lo;
            const Range rising{step.lo / size, (step.hi + size - 1) / size};
            return falls ? Range{-rising.hi, -rising.lo} : rising;
        },
}};

const RangeRule slope::least{{
    .name = "slope.min",
    .signatures = of_three(),
    .meaning = [](const Num &gap, const Num &a, const Num &b) { return min(gap + a, b) - min(gap, 0); },
    .body = [](const Range & /*gap*/, const Range &a, const Range &b) { return hull(a, b); },
}};

const RangeRule slope::greatest{{
    .name = "slope.max",
    .signatures = of_three(),
    .meaning = [](const Num &gap, const Num &a, const Num &b) { return max(gap + a, b) - max(gap, 0); },
    .body = [](const Range & /*gap*/, const Range &a, const Range &b) { return hull(a, b); },
}};

const RangeRule slope::less{{
    .name = "slope.less",
    .signatures = binary(types::only_integer),
    .meaning = [](const Num &gap, const Num &step) { return as_number(gap + step < 0) - as_number(gap < 0); },
    .body = [](const Range & /*gap*/,
               const Range &step) { return Range{-as_number(step.hi > 0), as_number(step.lo < 0)}; },
}};

const RangeRule slope::equal{{
    .name = "slope.equal",
    .signatures = binary(types::only_integer),
    .meaning =
        [](const Num &gap, const Num &step) { return as_number(gap + step == 0) - as_number(gap == 0); },
    .body = [](const Range & /*gap*/,
               const Range &step) { return holds(is_flat(step)) ? Range::of(0) : Range{-1, 1}; },
}};

// Where the condition changes, the value jumps by the gap between the arms.
const RangeRule slope::choice{{
    .name = "slope.select",
    .signatures = {{integer, {integer, integer, integer, integer, integer}}},
    .meaning =
        [](const Num &test, const Num &flip, const Num &gap, const Num &a, const Num &b) {
            return Meaning(choose(test + flip == 1, gap + a, b) - choose(test == 1, gap, 0),
                           is_a_bool(test) && is_a_bool(test + flip));
        },
    .body =
        [](const Range & /*test*/, const Range &flip, const Range &gap, const Range &a, const Range &b) {
            Range slopes = hull(a, b);
            if (holds(flip.hi > 0)) {
                slopes = hull(slopes, {a.lo + gap.lo, a.hi + gap.hi});
            }
            return holds(flip.lo < 0) ? hull(slopes, {b.lo - gap.hi, b.hi - gap.lo}) : slopes;
        },
}};

const RangeRule slope::wrapping{{
    .name = "slope.wrapping",
    .signatures = at_each(
        types::integers_and_bool, [](Type t) { return Signature(integer, {t, integer, integer, integer}); }),
    .meaning =
        [](const Signature &s, const Num &value, const Num &before, const Num &after, const Num &step) {
            return Meaning(
                wrapped(s[0], after) - value, value == wrapped(s[0], before) && after == before + step);
        },
    .body =
        [](const Signature &s, const Range & /*value*/, const Range &before, const Range &after,
           const Range &step) {
            return holds(is_flat(step) || (fits(s[0], before) && fits(s[0], after))) ? step : any(s[0]);
        },
}};

const RangeRule slope::in_type{{
    .name = "slope.in_type",
    .signatures = at_each(types::integers_and_bool, [](Type t) { return Signature(integer, {t, integer}); }),
    .meaning = [](const Signature &s, const Num &value,
                  const Num &step) { return Meaning(step, limits(s[0]).contains(value + step)); },
    .body =
        [](const Signature &s, const Range & /*value*/, const Range &step) {
            const Range whole = any(s[0]);
            const auto held = [&](const Num &end) {
                return choose(end < whole.lo, whole.lo, choose(end > whole.hi, whole.hi, end));
            };
            return Range{held(step.lo), held(step.hi)};
        },
}};

} // namespace boundsmith
