#pragma once

#include "rules/core/num.h"

#include <limits>

namespace boundsmith {

// The constants between which a value lies. Always lo <= hi; where nothing is known, the type's limits.
struct Range {
    Num lo;
    Num hi;
    // Under proof, the value that this range is about. A proved rule's contract speaks of it.
    TermId subject = no_term;

    static Range of(const Num &value) { return {value, value}; }

    Cond contains(const Num &value) const { return lo <= value && value <= hi; }
    Cond contains(const Range &inner) const { return lo <= inner.lo && inner.hi <= hi; }
    Cond is_single() const { return lo == hi; }
    // The part between two limits, or the nearer limit if there is none.
    Range within(const Num &least, const Num &most) const {
        return {clamp(lo, least, most), clamp(hi, least, most), subject};
    }
    Range within(const Range &limits) const { return within(limits.lo, limits.hi); }
    Range at_least(const Num &least) const { return {max(lo, least), max(hi, least), subject}; }
    Range at_most(const Num &most) const { return {min(lo, most), min(hi, most), subject}; }
};

// For bounds that are in order already, where proving so would be as hard as proving them right.
inline Range in_order(const Num &lo, const Num &hi) {
    return {min(lo, hi), hi};
}

inline Range hull(const Range &a, const Range &b) {
    return {min(a.lo, b.lo), max(a.hi, b.hi)};
}

// The least and greatest finite values of a type.
inline Range limits(Type type) {
    if (!type.is_integer()) {
        const double most =
            type == types::float32   ? std::numeric_limits<float>::max()
            : type == types::float16 ? 0x1.ffcp15
            : type == types::bfloat16
                ? 0x1.fep127
                : std::numeric_limits<double>::max();
        return {-most, most};
    }
    const uint64_t all_ones = UINT64_MAX >> (64 - type.bits);
    if (type.is_unsigned()) {
        return {0, all_ones};
    }
    return {-static_cast<int64_t>(all_ones >> 1) - 1, all_ones >> 1};
}

// The same, for a value of which nothing is known. Halide expects such a value to be unbounded unless it
// is an integer of at most 16 bits, so these bounds are open.
inline Range anything(Type type) {
    const Range whole = limits(type);
    const bool open = !type.is_integer() || type.bits > 16;
    return {whole.lo.with_open(open && !type.is_unsigned()), whole.hi.with_open(open)};
}

inline Cond fits(Type type, const Range &range) {
    return limits(type).contains(range);
}

} // namespace boundsmith
