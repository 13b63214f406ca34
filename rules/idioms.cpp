#include "rules/idioms.h"

#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

using types::boolean;
using types::int32;

std::vector<Signature> narrowing_casts() {
    using namespace types;
    return {{int32, {uint32}}, {int32, {int64}}, {int32, {uint64}}, {int64, {uint64}}};
}

Meaning fitting(Type t, const Num &a) {
    return {a, limits(t).contains(a)};
}

const BoundRule cast_of_fitting{{
    .name = "end.cast_that_fits",
    .signatures = narrowing_casts(),
    .meaning = fitting,
    .body =
        [](Type t, Bound a) {
            const Range whole = anything(t);
            a.range = a.range.at_most(whole.hi);
            a.range = a.type.is_signed() ? a.range.at_least(whole.lo) : a.range;
            return ops::cast.at(t, a);
        },
}};

// Saturating would be right too, but later passes see through a plain cast only.
Bound converted_plainly(Type t, const Bound &a) {
    if (holds(a.affine && a.is_symbolic())) {
        return cast_of_fitting.assuming(assumptions::affine_ends, {t, {a.type}}, {&a, 1});
    }
    return converted(t, a);
}

} // namespace

// Halide's a / 0 is 0, so this is a there, while a % 0 is 0.
const IntervalRule idiom::remainder{{
    .name = "remainder",
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &w) { return a - w * (a / w); },
    .body =
        [](Type t, const Interval &a, const Interval &w) {
            const Interval modulo = ops::mod(t, a, w);
            const Interval is_zero = ops::eq(boolean, w, Interval::constant(t, Range::of(0)));
            return ops::select(t, is_zero, a, modulo);
        },
}};

const IntervalRule idiom::modulo_in_one_period{{
    .name = "mod.in_one_period",
    .signatures = {{int32, {int32, int32}}},
    .meaning = [](const Num &a, const Num &w) { return a % w; },
    .body =
        [](Type t, const Interval &a, const Interval &w) {
            if (!holds(w.range.is_single() && w.range.lo > 0 && a.lo.present && a.hi.present)) {
                return ops::mod(t, a, w);
            }
            const Bound period = Bound::constant(t, w.range.lo);
            const Bound first = over(a.lo, period);
            const Bound in_one = ops::eq.at(boolean, first, over(a.hi, period));
            const auto bound = [&](const Bound &of, const Num &otherwise) {
                Bound chosen = either(t, in_one, ops::mod.at(of, period), Bound::constant(t, otherwise));
                chosen.affine = true;
                return chosen;
            };
            const Bound lo = bound(a.lo, 0);
            return Interval{t, lo, bound(a.hi, w.range.lo - 1), {0, w.range.lo - 1}};
        },
}};

const IntervalRule idiom::cast_that_fits{{
    .name = "cast.assume_fit",
    .signatures = narrowing_casts(),
    .meaning = fitting,
    .body =
        [](Type t, const Interval &a) {
            const auto bound = [&](const Bound &of) {
                return holds(of.is_symbolic()) ? converted_plainly(t, of) : Bound::missing(t);
            };
            const Bound lo = bound(a.lo);
            return Interval{t, lo, bound(a.hi), clip(t, a.range)};
        },
    .assumes = &assumptions::casts_fit,
}};

const IntervalRule idiom::saturated_magnitude{{
    .name = "cast.of_a_magnitude",
    .signatures = {{int32, {types::uint32}}, {types::int64, {types::uint64}}},
    .meaning = fitting,
    .body =
        [](Type t, const Interval &a) {
            // Not saturating_cast, which later passes cannot see through.
            const auto bound = [&](const Bound &of) {
                const Bound least = lesser(of, Bound::constant(a.type, limits(t).hi));
                return holds(least.present) ? converted(t, least) : Bound::missing(t);
            };
            const Bound lo = bound(a.lo);
            return Interval{t, lo, bound(a.hi), saturate(t, a.range)};
        },
    .assumes = &assumptions::abs_of_ends,
}};

const IntervalRule idiom::signed_abs{{
    .name = "cast.of_abs",
    .signatures = unary(std::array{int32}),
    .meaning = [](Type t, const Num &a) { return fitted(t, abs(a)); },
    .body =
        [](Type t, const Interval &a) {
            const Bound lo = tightest_lower(tightest_lower(a.lo, minus(zero(t), a.hi)), zero(t));
            return Interval{t, lo, greater(a.hi, minus(zero(t), a.lo)), saturate(t, magnitude(a.range))};
        },
    .assumes = &assumptions::abs_of_ends,
}};

const IntervalRule idiom::fixed_read{{
    .name = "fixed_read",
    .signatures = unary(types::all),
    .meaning = [](const Num &a) { return a; },
    .body = [](const Interval &a) { return a; },
    .assumes = &assumptions::valid_host_copy,
}};

const IntervalRule idiom::param{{
    .name = "param",
    .signatures = at_each(types::all, [](Type t) { return Signature(t, {t, t, t}); }),
    .meaning =
        [](const Num &least, const Num &a, const Num &most) { return Meaning(a, least <= a && a <= most); },
    .body =
        [](Type t, const Interval &least, const Interval &a, const Interval &most) {
            return Interval{t, a.lo, a.hi, a.range.at_most(most.range.hi).at_least(least.range.lo)};
        },
    .assumes = &assumptions::param_ranges,
}};

} // namespace boundsmith
