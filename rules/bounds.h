// Arithmetic on the ends of intervals. A result is the ideal one, held to the type's limits, or it is
// missing. It never wraps, so rules can reason about ends as they would on paper.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

extern const EndRule plus;
extern const EndRule minus;
// A product whose second factor is invariant, which keeps it affine.
extern const EndRule scaled;
// A product of two ends that both stand for varying values.
extern const EndRule times;
// A float divisor must not be zero.
extern const EndRule over;
extern const EndRule lesser;
extern const EndRule greater;
// Takes a condition and two ends.
extern const EndRule either;
// Takes the type to convert to. A float becomes an integer by truncation.
extern const EndRule converted;

// `op` on two ends, given where its ideal result lies. For End rules of the kind above.
End without_wrapping(const Operator &op, const Range &ideal, const End &a, const End &b, Cond affine);

// Of two upper ends of one value, the lesser, or whichever is present. Likewise for two lower ends.
End tightest_upper(const End &a, const End &b);
End tightest_lower(const End &a, const End &b);

inline End zero(Type type) {
    return End::constant(type, type.is_float() ? Num(0.0) : Num(0));
}

inline Ends hull(const Ends &a, const Ends &b) {
    const End lo = lesser(a.lo, b.lo);
    return {lo, greater(a.hi, b.hi)};
}

// The ends of an interval, never missing and never outside `limits`, which must hold its value.
Ends confined(const Interval &a, const Range &limits);

// For an operation that is monotonic in each operand while the other stands still.
template <class Operation>
Ends corners(const Ends &a, const Ends &b, Operation operation) {
    const auto edge = [&](const End &fixed) {
        const End first = operation(a.lo, fixed);
        const End last = operation(a.hi, fixed);
        return hull(Ends{first, first}, Ends{last, last});
    };
    const Ends near = edge(b.lo);
    return holds(same(b.lo, b.hi)) ? near : hull(near, edge(b.hi));
}

// For an operator that is defined everywhere and never falls as any operand rises.
template <std::same_as<Interval>... Intervals>
Ends increasing(const Operator &op, Type result, const Intervals &...operands) {
    return {op.at(result, operands.lo...), op.at(result, operands.hi...)};
}

} // namespace boundsmith
