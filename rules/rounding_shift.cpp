// The rounding shifts, and multiplication followed by a shift.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"
#include "rules/shift.h"

namespace boundsmith {
namespace {

// a / 2^n to the nearest integer, with halves rounded up. Halving last keeps a 128-bit product in bounds.
Num rounded_quotient(const Num &a, const Num &n) {
    return choose(n > 0, (a / pow2(n - 1) + 1) / 2, a);
}

const RangeRule rounding_downward{{
    .name = "shift.rounding_downward",
    .signatures = binary(types::only_integer),
    .meaning = rounded_quotient,
    .body =
        [](const Range &a, const Range &n) {
            const Range one = Range::of(1);
            return by_sign(
                difference(n, one), [&](const Range & /*no_shift*/) { return a; },
                [&](const Range &all_but_one) {
                    const Range twice = positive_quotient(a, power_of_two(all_but_one).at_least(1));
                    return positive_quotient(sum(twice, one), Range::of(2));
                });
        },
}};

// Leftward, Halide documents that it saturates but compiles a plain shift. Both are allowed for.
Meaning rounding_shifted_left(Type t, const Num &a, const Num &n) {
    const Meaning plain = shifted_left(t, a, n);
    const Num compiled = choose(n < 0, rounded_quotient(a, -n), plain.value);
    const Num documented = choose(n < 0, compiled, saturated(t, a * pow2(min(n, t.bits - 1))));
    return Meaning(compiled, plain.defined)
        .or_anywhere_in({min(compiled, documented), max(compiled, documented)});
}

Range rounding_left_range(Type t, const Range &a, const Range &n) {
    const int most = t.bits - 1;
    if (holds(n.lo > most || n.hi < -most)) {
        return anything(t);
    }
    return by_sign(
        n.within(-most, most),
        [&](const Range &down) { return clip(t, rounding_downward(a, negated(down))); },
        [&](const Range &up) {
            const Range plain = left_shift(t, a, up);
            return hull(plain, clip(t, product(a, power_of_two(up))));
        });
}

// With an invariant amount, rounding down increases with the value.
Bounds rounding_bounds(const Operator &op, bool leftward, const Interval &a, const Interval &n) {
    const int most = a.type.bits - 1;
    const Range downward = leftward ? Range{-most, 0} : Range{0, most};
    if (holds(n.is_point() && downward.contains(n.lo.range))) {
        return {op.at(a.lo, n.lo), op.at(a.hi, n.lo)};
    }
    if (holds(downward.contains(n.range))) {
        return hull(bounds_of(a), {zero(a.type), zero(a.type)});
    }
    // Upward it is a plain shift, in the types where that cannot differ from a saturating one.
    if (a.type.overflow_is_undefined() && holds(leftward ? n.range.lo >= 0 : n.range.hi <= 0)) {
        return bounds_of((leftward ? ops::shift_left : ops::shift_right)(a.type, a, n));
    }
    return {};
}

const Operator rounding_shift_left{{
    .name = "rounding_shift_left",
    .syntax = Syntax::intrinsic("rounding_shift_left"),
    .signatures = shifting(types::integers),
    .affine = true,
    .meaning = rounding_shifted_left,
    .range = rounding_left_range,
    .bounds =
        [](const Interval &a, const Interval &n) { return rounding_bounds(rounding_shift_left, true, a, n); },
}};

const Operator rounding_shift_right{{
    .name = "rounding_shift_right",
    .syntax = Syntax::intrinsic("rounding_shift_right"),
    .signatures = shifting(types::integers),
    .affine = true,
    .meaning = [](Type t, const Num &a, const Num &n) { return rounding_shifted_left(t, a, -n); },
    .range = [](Type t, const Range &a, const Range &n) { return rounding_left_range(t, a, negated(n)); },
    .bounds = [](const Interval &a,
                 const Interval &n) { return rounding_bounds(rounding_shift_right, false, a, n); },
}};

std::vector<Signature> multiplying_and_shifting() {
    return at_each(types::integers, [](Type t) { return Signature(t, {t, t, t.as_unsigned()}); });
}

// With an invariant amount, the result increases with the product.
Bounds product_bounds(const Operator &op, const Interval &a, const Interval &b, const Interval &n) {
    if (!holds(n.is_point() && n.lo.range.hi < 2 * a.type.bits)) {
        return {};
    }
    return corners(bounds_of(a), bounds_of(b), [&](const Bound &x, const Bound &y) {
        return op.at(x, y, n.lo);
    });
}

// The exact product, shifted, then saturated.
const Operator mul_shift_right{{
    .name = "mul_shift_right",
    .syntax = Syntax::intrinsic("mul_shift_right"),
    .signatures = multiplying_and_shifting(),
    .meaning = [](Type t, const Num &a, const Num &b,
                  const Num &n) { return Meaning(saturated(t, a * b / pow2(n)), n < 2 * t.bits); },
    .range =
        [](Type t, const Range &a, const Range &b, const Range &n) {
            const Range divisor = power_of_two(n.at_most(2 * t.bits - 1)).at_least(1);
            return saturate(t, positive_quotient(product(a, b), divisor));
        },
    .bounds = [](const Interval &a, const Interval &b,
                 const Interval &n) { return product_bounds(mul_shift_right, a, b, n); },
}};

const Operator rounding_mul_shift_right{{
    .name = "rounding_mul_shift_right",
    .syntax = Syntax::intrinsic("rounding_mul_shift_right"),
    .signatures = multiplying_and_shifting(),
    .meaning = [](Type t, const Num &a, const Num &b,
                  const Num &n) { return Meaning(saturated(t, rounded_quotient(a * b, n)), n < 2 * t.bits); },
    .range =
        [](Type t, const Range &a, const Range &b, const Range &n) {
            return saturate(t, rounding_downward(product(a, b), n.at_most(2 * t.bits - 1)));
        },
    .bounds = [](const Interval &a, const Interval &b,
                 const Interval &n) { return product_bounds(rounding_mul_shift_right, a, b, n); },
}};

} // namespace
} // namespace boundsmith
