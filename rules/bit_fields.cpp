// Counting bits, and cutting and joining them. All read a signed value as its unsigned bit pattern.
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"
#include "rules/shift.h"

namespace boundsmith {
namespace {

Num pattern(Type t, const Num &a) {
    return wrapped(t.as_unsigned(), a);
}

// The hull of `rule` on the bit patterns of a range, which are two ranges if it crosses zero.
template <class OnPatterns>
Range over_patterns(Type t, const Range &a, OnPatterns rule) {
    return t.is_unsigned() ? rule(a) : by_sign(a, [&](const Range &part) {
        return rule(wrap(t.as_unsigned(), part));
    });
}

Cond is_pattern(const Range &a) {
    return fits(types::uint64, a);
}

// Every value holds the prefix that the bounds share. Only the prefix itself has no more bits, and only the
// prefix filled with ones has them all.
const RangeRule ones{{
    .name = "bits.ones",
    .signatures = unary(types::only_integer),
    .theory = Theory::bit_vectors,
    .precondition = is_pattern,
    .meaning = [](const Num &a) { return popcount(a); },
    .body =
        [](const Range &a) {
            const Num varying = smear(a.lo ^ a.hi);
            const Num prefix = a.lo & ~varying;
            const Num filled = a.hi | varying;
            return in_order(
                popcount(prefix) + as_number(a.lo != prefix), popcount(filled) - as_number(a.hi != filled));
        },
}};

const RangeRule length{{
    .name = "bits.length",
    .signatures = unary(types::only_integer),
    .theory = Theory::bit_vectors,
    .precondition = is_pattern,
    .meaning = [](const Num &a) { return popcount(smear(a)); },
    .body = [](const Range &a) { return Range{popcount(smear(a.lo)), popcount(smear(a.hi))}; },
}};

// The zeros below the lowest one, as a mask. Zero has 64 of them.
Num trailing_mask(const Num &a) {
    return wrapped(types::uint64, ~a & (a - 1));
}

// Two values in a row include an odd one. The most zeros are the lower bound's, or those of the value at
// which the bounds' highest differing bit turns on.
const RangeRule trailing_zeros{{
    .name = "bits.trailing_zeros",
    .signatures = unary(types::only_integer),
    .theory = Theory::bit_vectors,
    .precondition = is_pattern,
    .meaning = [](const Num &a) { return popcount(trailing_mask(a)); },
    .body =
        [](const Range &a) {
            const Num most = popcount(trailing_mask(a.lo) | smear(a.lo ^ a.hi) / 2);
            return Range{choose(a.is_single(), most, 0), most};
        },
}};

// A count of bits, which is at most the width.
template <class Count, class CountRange>
Operator::Definition
counting(const std::string &name, Count count, CountRange count_range, Site site = Site::here()) {
    const auto meaning = [count](Type t, const Num &a) { return clamp(count(t, pattern(t, a)), 0, t.bits); };
    const auto range = [count_range](Type t, const Range &a) {
        return over_patterns(t, a, [&](const Range &bits) { return count_range(t, bits); }).within(0, t.bits);
    };
    return {.name = name,
            .syntax = Syntax::intrinsic(name),
            .signatures = unary(types::integers),
            .meaning = {meaning, site},
            .range = {range, site}};
}

const Operator count_ones{counting(
    "popcount", [](Type, const Num &a) { return popcount(a); },
    [](Type, const Range &a) { return ones(a); })};

const Operator count_leading_zeros{counting(
    "count_leading_zeros", [](Type t, const Num &a) { return t.bits - popcount(smear(a)); },
    [](Type t, const Range &a) { return difference(Range::of(t.bits), length(a)); })};

const Operator count_trailing_zeros{counting(
    "count_trailing_zeros", [](Type, const Num &a) { return popcount(trailing_mask(a)); },
    [](Type, const Range &a) { return trailing_zeros(a); })};

std::vector<Signature> slicing(Type offset) {
    return at_each(types::integers, types::integers, [&](Type from, Type to) {
        return Signature(to, {from, offset});
    });
}

// A negative offset shifts left, and bits are then lost at the narrower of two widths.
Type narrower(const Signature &s) {
    return s.result.bits <= s[0].bits ? s.result : s[0];
}

Meaning sliced(const Signature &s, const Num &bits, const Num &offset) {
    const Type kept = narrower(s);
    const Num leftward = choose(-offset >= kept.bits, 0, wrapped_times_power(kept, bits, -offset));
    return {choose(offset > 0, wrapped(s.result, bits / pow2(offset)), leftward), abs(offset) < s[0].bits};
}

constexpr std::array slicing_types{types::uint32, types::uint64};

const RangeRule slice{{
    .name = "bits.slice",
    .signatures = at_each(slicing_types, types::integers,
                          [](Type from, Type to) { return Signature(to, {from, types::integer}); }),
    .meaning = sliced,
    .body =
        [](const Signature &s, const Range &bits, const Range &offset) {
            const Type kept = narrower(s);
            const auto leftward = [&](const Range &by) {
                if (holds(by.lo >= kept.bits)) {
                    return Range::of(0);
                }
                const Range moved = wrapping_shift(kept, bits, by.at_most(kept.bits - 1));
                return holds(by.hi >= kept.bits) ? hull(moved, Range::of(0)) : moved;
            };
            const auto rightward = [&](const Range &by) {
                return wrap(s.result, positive_quotient(bits, power_of_two(negated(by)).at_least(1)));
            };
            const int most = s[0].bits - 1;
            return holds(offset.lo > most || offset.hi < -most)
                       ? anything(s.result)
                       : by_sign(negated(offset).within(-most, most), rightward, leftward);
        },
}};

// The offset is a shift amount, so the shift is done at the wider of the two widths.
Signature slice_signature(const Signature &s) {
    return {s.result, {types::uint8.with_bits(std::max(s[0].bits, s[1].bits)), types::integer}};
}

const Operator extract_bits{{
    .name = "extract_bits",
    .syntax = Syntax::intrinsic("extract_bits"),
    .signatures = slicing(types::int32) + slicing(types::uint32),
    // Halide marks it impure, and a bound holds no impure call.
    .hoistable = never,
    .meaning = [](const Signature &s, const Num &a,
                  const Num &offset) { return sliced(slice_signature(s), pattern(s[0], a), offset); },
    .range =
        [](const Signature &s, const Range &a, const Range &offset) {
            return over_patterns(s[0], a, [&](const Range &bits) {
                return slice.call(slice_signature(s), std::array{bits, offset});
            });
        },
}};

} // namespace

// Of two operands, the first lowest. The walker joins more in pairs.
const Operator ops::concat_bits{{
    .name = "concat_bits",
    .syntax = Syntax::intrinsic("concat_bits"),
    .signatures = at_each(types::widenable, [](Type t) { return Signature(t.widened(), {t, t}); }),
    .hoistable = never,
    .meaning = [](const Signature &s, const Num &low,
                  const Num &high) { return high * pow2(s[0].bits) + pattern(s[0], low); },
    .range =
        [](const Signature &s, const Range &low, const Range &high) {
            const Range upper = product(high, Range::of(pow2(s[0].bits)));
            return clip(s.result, sum(upper, wrap(s[0].as_unsigned(), low)));
        },
}};

} // namespace boundsmith
