// Arithmetic on the bounds of intervals. A result is the ideal one, held to the type's limits, or it is
// missing. It never wraps, so rules can reason about bounds as they would on paper.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

extern const BoundRule plus;
extern const BoundRule minus;
// A product whose second factor is invariant, which keeps it affine.
extern const BoundRule scaled;
// A product of two bounds that both stand for varying values.
extern const BoundRule times;
// A float divisor must not be zero.
extern const BoundRule over;
extern const BoundRule lesser;
extern const BoundRule greater;
// Takes a condition and two bounds.
extern const BoundRule either;
// Takes the type to convert to. A float becomes an integer by truncation.
extern const BoundRule converted;

// `op` on two bounds, given where its ideal result lies. For Bound rules of the kind above.
Bound without_wrapping(const Operator &op, const Range &ideal, const Bound &a, const Bound &b, Cond affine);

// Of two upper bounds of one value, the lesser, or whichever is present. Likewise for two lower bounds.
Bound tightest_upper(const Bound &a, const Bound &b);
Bound tightest_lower(const Bound &a, const Bound &b);

inline Bound zero(Type type) {
    return Bound::constant(type, type.is_float() ? Num(0.0) : Num(0));
}

inline Bounds hull(const Bounds &a, const Bounds &b) {
    const Bound lo = lesser(a.lo, b.lo);
    return {lo, greater(a.hi, b.hi)};
}

// The bounds of an interval, never missing and never outside `limits`, which must hold its value.
Bounds confined(const Interval &a, const Range &limits);

// For an operation that is monotonic in each operand while the other stands still.
template <class Operation>
Bounds corners(const Bounds &a, const Bounds &b, Operation operation) {
    const auto edge = [&](const Bound &fixed) {
        const Bound first = operation(a.lo, fixed);
        const Bound last = operation(a.hi, fixed);
        return hull(Bounds{first, first}, Bounds{last, last});
    };
    const Bounds near = edge(b.lo);
    return holds(same(b.lo, b.hi)) ? near : hull(near, edge(b.hi));
}

// For an operator that is defined everywhere and never falls as any operand rises.
template <std::same_as<Interval>... Intervals>
Bounds increasing(const Operator &op, Type result, const Intervals &...operands) {
    return {op.at(result, operands.lo...), op.at(result, operands.hi...)};
}

} // namespace boundsmith
