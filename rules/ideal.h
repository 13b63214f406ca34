// Constant ranges of ideal integers and reals. Nothing here has a width, so each proof holds for every type.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

extern const RangeRule sum;
extern const RangeRule difference;
extern const RangeRule negated;
extern const RangeRule product;
extern const RangeRule magnitude;
extern const RangeRule power_of_two;

// Euclidean, for a divisor that is at least 1.
extern const RangeRule positive_quotient;
// Euclidean, leaving a divisor of zero out.
extern const RangeRule nonzero_quotient;
extern const RangeRule modulo;
// For a divisor of one sign.
extern const RangeRule real_quotient;

// From a real to an integer, toward zero.
extern const RangeRule truncated;
Num truncate(const Num &real);

// The hull of `negative` on the part of a range below zero, and `other` on the rest.
template <class Negative, class Other>
Range by_sign(const Range &a, Negative negative, Other other) {
    if (holds(a.hi < 0)) {
        return negative(a);
    }
    if (holds(a.lo >= 0)) {
        return other(a);
    }
    const Range below = negative(a.at_most(-1));
    return hull(below, other(a.at_least(0)));
}

template <class Either>
Range by_sign(const Range &a, Either either) {
    return by_sign(a, either, either);
}

// For an operation that is monotonic in each operand while the other stands still.
template <class Operation>
Range corners(const Range &a, const Range &b, Operation operation) {
    const std::array at{
        operation(a.lo, b.lo), operation(a.lo, b.hi), operation(a.hi, b.lo), operation(a.hi, b.hi)};
    return {min(min(at[0], at[1]), min(at[2], at[3])), max(max(at[0], at[1]), max(at[2], at[3]))};
}

} // namespace boundsmith
