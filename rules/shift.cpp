// << and >>.
#include "rules/shift.h"

#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

std::vector<Signature> by_ideal_amount(std::span<const Type> values) {
    return at_each(values, [](Type t) { return Signature(t, {types::integer, types::integer}); });
}

Num times_power(Type t, const Num &a, const Num &n) {
    return a * pow2(min(n, t.bits - 1));
}

Cond is_left_amount(Type t, const Range &a, const Range &n) {
    return Range{limits(types::int64).lo, limits(types::uint64).hi}.contains(a) && n.lo >= 0 && n.hi < t.bits;
}

// Even when it wraps, the low n bits are zero.
const RangeRule wrapping_shift_by_one_amount{{
    .name = "shift.by_one_amount",
    .signatures = by_ideal_amount(types::integers),
    .theory = Theory::bit_vectors,
    .precondition =
        [](Type t, const Range &a, const Range &n) { return is_left_amount(t, a, n) && n.is_single(); },
    .meaning = wrapped_times_power,
    .body =
        [](Type t, const Range &a, const Range &n) {
            const Num top = choose(is_open(a.lo) || is_open(a.hi), anything(t).hi, limits(t).hi);
            return wrap(t, product(a, power_of_two(n))).at_most(top + 1 - pow2(n.lo));
        },
}};

// A proof of 64 amounts at once is too large, so they are taken eight by eight.
constexpr int few = 8;

// The hull of `rule` over consecutive parts of the amounts, each `step` long.
Range hull_in_steps(const RangeRule &rule, int step, Type t, const Range &a, const Range &n) {
    const auto part = [&](int first) {
        return rule(t, a, n.within(n.lo + first, min(n.lo + first + step - 1, n.hi)));
    };
    Range all = part(0);
    for (int first = step; first < few * step && holds(n.lo + first <= n.hi); first += step) {
        all = hull(all, part(first));
    }
    return all;
}

const RangeRule wrapping_shift_by_few_amounts{{
    .name = "shift.by_few_amounts",
    .signatures = by_ideal_amount(types::integers),
    .precondition =
        [](Type t, const Range &a, const Range &n) { return is_left_amount(t, a, n) && n.hi - n.lo < few; },
    .meaning = wrapped_times_power,
    .body = [](Type t, const Range &a,
               const Range &n) { return hull_in_steps(wrapping_shift_by_one_amount, 1, t, a, n); },
}};

const RangeRule upward_shift{{
    .name = "shift.upward",
    .signatures = by_ideal_amount(types::integers),
    .precondition = is_left_amount,
    .meaning = [](Type t, const Num &a, const Num &n) { return fitted(t, times_power(t, a, n)); },
    .body =
        [](Type t, const Range &a, const Range &n) {
            const Range ideal = product(a, power_of_two(n));
            return may_wrap(t, ideal) ? wrapping_shift(t, a, n) : clip(t, ideal);
        },
}};

} // namespace

Num wrapped_times_power(Type type, const Num &a, const Num &n) {
    return wrapped(type, times_power(type, a, n));
}

// Each amount wraps in its own way, so this is the hull over all of them.
const RangeRule wrapping_shift{{
    .name = "shift.wrapping",
    .signatures = by_ideal_amount(types::integers),
    .precondition = is_left_amount,
    .meaning = wrapped_times_power,
    .body = [](Type t, const Range &a,
               const Range &n) { return hull_in_steps(wrapping_shift_by_few_amounts, few, t, a, n); },
}};

Meaning shifted_left(Type type, const Num &a, const Num &n) {
    const Meaning up = fitted(type, times_power(type, a, n));
    return {choose(n < 0, a / pow2(-n), up.value), abs(n) < type.bits && (n < 0 || up.defined)};
}

const RangeRule left_shift{{
    .name = "shift.left",
    .signatures = by_ideal_amount(types::integers),
    .precondition = [](Type t, const Range &a, const Range & /*n*/) { return fits(t, a); },
    .meaning = shifted_left,
    .body =
        [](Type t, const Range &a, const Range &n) {
            const int most = t.bits - 1;
            if (holds(n.lo > most || n.hi < -most)) {
                return anything(t);
            }
            return by_sign(
                n.within(-most, most),
                [&](const Range &down) {
                    return clip(t, positive_quotient(a, power_of_two(negated(down)).at_least(1)));
                },
                [&](const Range &up) { return upward_shift(t, a, up); });
        },
}};

std::vector<Signature> shifting(std::span<const Type> values) {
    return at_each(values, [](Type t) { return Signature(t, {t, t.as_signed()}); }) +
           at_each(values, [](Type t) { return Signature(t, {t, t.as_unsigned()}); });
}

namespace {

// One bound shifted by another, which is smaller than the width.
BoundRule::Definition shifted_bound(const char *name, bool leftward, Site site = Site::here()) {
    const auto meaning = [leftward](Type t, const Num &a, const Num &n) {
        const Num up = leftward ? n : -n;
        return Meaning(choose(up < 0, a / pow2(-up), saturated(t, times_power(t, a, up))), abs(n) < t.bits);
    };
    const auto body = [leftward](Type t, const Bound &a, const Bound &n) {
        const Range up = (leftward ? n.range : negated(n.range)).within(0, t.bits - 1);
        const Range ideal = hull(product(a.range, power_of_two(up)), hull(a.range, Range::of(0)));
        return without_wrapping(
            leftward ? ops::shift_left : ops::shift_right, ideal, a, n, a.affine && n.affine);
    };
    return {.name = name,
            .signatures = shifting(types::integers),
            .meaning = {meaning, site},
            .body = {body, site}};
}

const BoundRule bound_shifted_left{shifted_bound("end.shifted_left", true)};
const BoundRule bound_shifted_right{shifted_bound("end.shifted_right", false)};

Bounds shift_bounds(bool leftward, const Interval &a, const Interval &n) {
    const Type t = a.type;
    const int most = t.bits - 1;
    const Range up = leftward ? n.range : negated(n.range);
    if (may_wrap(t, product(a.range, power_of_two(up.within(0, most))))) {
        return {};
    }
    // Later passes understand a constant factor or divisor, and not a shift.
    if (holds(n.range.is_single() && pow2(abs(n.range.lo)) <= limits(t).hi)) {
        const Bound factor = Bound::constant(t, pow2(abs(n.range.lo)));
        if (holds(leftward ? n.range.lo >= 0 : n.range.lo <= 0)) {
            return {scaled(a.lo, factor), scaled(a.hi, factor)};
        }
        return {over(a.lo, factor), over(a.hi, factor)};
    }
    Bounds amounts = confined(n, n.range.within(n.type.is_signed() ? -most : 0, most));
    // Only an invariant amount leaves the result affine.
    amounts.lo.affine = amounts.hi.affine = n.is_point();
    const BoundRule &shifted = leftward ? bound_shifted_left : bound_shifted_right;
    if (holds(n.is_point())) {
        return {shifted(a.lo, amounts.lo), shifted(a.hi, amounts.lo)};
    }
    return corners(bounds_of(a), amounts, [&](const Bound &x, const Bound &y) { return shifted(x, y); });
}

} // namespace

const Operator ops::shift_left{{
    .name = "shift_left",
    .syntax = Syntax::intrinsic("shift_left"),
    .signatures = shifting(types::integers),
    .meaning = shifted_left,
    .range = [](Type t, const Range &a, const Range &n) { return left_shift(t, a, n); },
    .bounds = [](const Interval &a, const Interval &n) { return shift_bounds(true, a, n); },
}};

// Rounds down, whatever the sign.
const Operator ops::shift_right{{
    .name = "shift_right",
    .syntax = Syntax::intrinsic("shift_right"),
    .signatures = shifting(types::integers),
    .meaning = [](Type t, const Num &a, const Num &n) { return shifted_left(t, a, -n); },
    .range = [](Type t, const Range &a, const Range &n) { return left_shift(t, a, negated(n)); },
    .bounds = [](const Interval &a, const Interval &n) { return shift_bounds(false, a, n); },
}};

} // namespace boundsmith
