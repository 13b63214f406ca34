// And, or, xor and not, in two's complement. All are exact on constant ranges.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

Cond neither_crosses_zero(const Range &a, const Range &b) {
    return (a.lo >= 0 || a.hi < 0) && (b.lo >= 0 || b.hi < 0);
}

// The bits of a value that can change without leaving the range.
Num free_bits(const Range &a) {
    return smear(a.lo ^ a.hi);
}

// Start from both lower bounds. Where the other operand already sets a bit that one could rise to, raising it
// clears all of its own bits below. Take the highest such bit.
Num least_or(const Range &a, const Range &b) {
    const Num cleared_in_a = smear(~a.lo & b.lo & free_bits(a));
    const Num cleared_in_b = smear(a.lo & ~b.lo & free_bits(b));
    return choose(cleared_in_a > cleared_in_b, (a.lo & ~cleared_in_a) | b.lo, a.lo | (b.lo & ~cleared_in_b));
}

// Start from both upper bounds. Where both set a bit, one can give it up and set all of the bits below.
Num most_or(const Range &a, const Range &b) {
    return a.hi | b.hi | smear(a.hi & b.hi & (free_bits(a) | free_bits(b)));
}

const RangeRule or_of_one_sign{{
    .name = "bits.or_of_one_sign",
    .signatures = binary(types::only_integer),
    .theory = Theory::bit_vectors,
    .precondition = neither_crosses_zero,
    .meaning = [](const Num &a, const Num &b) { return a | b; },
    .body = [](const Range &a, const Range &b) { return in_order(least_or(a, b), most_or(a, b)); },
}};

// a ^ b is (a & ~b) | (~a & b), two halves that share no bit, and each can be made least on its own.
// This gives only the lower bound.
const RangeRule xor_floor_of_one_sign{{
    .name = "bits.xor_floor_of_one_sign",
    .signatures = binary(types::only_integer),
    .theory = Theory::bit_vectors,
    .precondition = neither_crosses_zero,
    .meaning = [](const Num &a, const Num &b) { return a ^ b; },
    .body =
        [](const Range &a, const Range &b) {
            const Range not_a{~a.hi, ~a.lo};
            const Range not_b{~b.hi, ~b.lo};
            return Range{~most_or(not_a, b) | ~most_or(a, not_b), pow2(64)};
        },
}};

// The hull of `rule` over each sign of each operand.
Range over_signs(Type t, const Range &a, const Range &b, const RangeRule &rule) {
    return clip(t, by_sign(a, [&](const Range &x) {
                    return by_sign(b, [&](const Range &y) { return rule(x, y); });
                }));
}

const RangeRule xor_floor{{
    .name = "bits.xor_floor",
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &b) { return a ^ b; },
    .body = [](Type t, const Range &a, const Range &b) { return over_signs(t, a, b, xor_floor_of_one_sign); },
}};

const Operator bitwise_not{{
    .name = "bitwise_not",
    .syntax = Syntax::intrinsic("bitwise_not"),
    .signatures = unary(types::integers_and_bool),
    .affine = true,
    .meaning = [](Type t, const Num &a) { return wrapped(t, ~a); },
    .range = [](Type t, const Range &a) { return Range{wrapped(t, ~a.hi), wrapped(t, ~a.lo)}; },
    .bounds = [](const Interval &a) { return Bounds{bitwise_not.at(a.hi), bitwise_not.at(a.lo)}; },
}};

Range inverted(Type t, const Range &a) {
    return bitwise_not.range_at({t, {t}}, a);
}

const Operator bitwise_or{{
    .name = "bitwise_or",
    .syntax = Syntax::intrinsic("bitwise_or"),
    .signatures = binary(types::integers),
    .meaning = [](const Num &a, const Num &b) { return a | b; },
    .range = [](Type t, const Range &a, const Range &b) { return over_signs(t, a, b, or_of_one_sign); },
    // Setting bits lowers a value only by making it negative.
    .bounds =
        [](const Interval &a, const Interval &b) {
            return Bounds{
                holds(a.range.lo >= 0 && b.range.lo >= 0) ? tightest_lower(a.lo, b.lo) : lesser(a.lo, b.lo),
                {}};
        },
}};

// a & b is ~(~a | ~b).
const Operator bitwise_and{{
    .name = "bitwise_and",
    .syntax = Syntax::intrinsic("bitwise_and"),
    .signatures = binary(types::integers),
    .theory = Theory::bit_vectors,
    .meaning = [](const Num &a, const Num &b) { return a & b; },
    .range =
        [](const Signature &s, const Range &a, const Range &b) {
            const Type t = s.result;
            const Range not_a = inverted(t, a);
            const Range all = inverted(t, bitwise_or.range_at(s, not_a, inverted(t, b)));
            // This changes no value, but a mask gives an upper bound even to a value that has none.
            const Num whole = anything(t).hi;
            return all.at_most(min(choose(a.lo >= 0, a.hi, whole), choose(b.lo >= 0, b.hi, whole)));
        },
    // Clearing bits raises a value only by making it positive. A constant mask is left to the range, so
    // that x & 7 has the bounds of x % 8.
    .bounds = [](const Interval &a, const Interval &b) -> Bounds {
        const Cond a_is_mask = a.range.lo >= 0 && a.hi.present;
        const Cond b_is_mask = b.range.lo >= 0 && b.hi.present;
        if (holds((a_is_mask && a.is_constant()) || (b_is_mask && b.is_constant()))) {
            return {};
        }
        if (holds(a_is_mask)) {
            return {{}, holds(b_is_mask) ? lesser(a.hi, b.hi) : a.hi};
        }
        return {{}, holds(b_is_mask) ? b.hi : greater(a.hi, b.hi)};
    },
}};

// a ^ b is also ~(a ^ ~b), which turns a lower bound into an upper one.
const Operator bitwise_xor{{
    .name = "bitwise_xor",
    .syntax = Syntax::intrinsic("bitwise_xor"),
    .signatures = binary(types::integers),
    .theory = Theory::bit_vectors,
    .meaning = [](const Num &a, const Num &b) { return a ^ b; },
    .range =
        [](const Signature &s, const Range &a, const Range &b) {
            const Range from_below = xor_floor.call(s, std::array{a, b});
            const Range from_above =
                inverted(s.result, xor_floor.call(s, std::array{a, inverted(s.result, b)}));
            return from_below.at_most(from_above.hi);
        },
}};

} // namespace
} // namespace boundsmith
