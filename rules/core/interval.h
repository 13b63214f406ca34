#pragma once

#include "rules/core/range.h"

#include <Halide.h>

namespace boundsmith {

using Halide::Expr;

// One bound of an interval: missing, a constant, or an expression that is evaluated at run time.
struct Bound {
    Type type;
    Cond present = false;
    // Whether it is built like Halide's own loop bounds, from sums, invariant factors, min and max.
    Cond affine = true;
    // Where the bound's own value lies, even when the interval is inverted.
    Range range;
    // Undefined for a constant.
    Expr node;

    static Bound missing(Type of) { return {.type = of}; }
    static Bound constant(Type of, const Num &value) { return {of, true, true, Range::of(value), {}}; }

    Cond is_constant() const { return present && range.is_single(); }
    Cond is_symbolic() const { return present && !range.is_single(); }
    Expr expr() const;
};

// Whether two bounds are known to be one and the same. "No" says nothing.
Cond same(const Bound &a, const Bound &b);

struct Bounds {
    Bound lo;
    Bound hi;
};

// What is known of a value: it lies between the two bounds, and also inside the constant range.
// A loop of no iterations gives lo > hi; then there is no value, but the bounds are still evaluated.
struct Interval {
    Type type;
    Bound lo;
    Bound hi;
    Range range;

    static Interval unknown(Type of) { return {of, Bound::missing(of), Bound::missing(of), anything(of)}; }
    static Interval point(const Bound &at) { return {at.type, at, at, at.range}; }
    static Interval constant(Type of, const Range &values) {
        return {of, Bound::constant(of, values.lo), Bound::constant(of, values.hi), values};
    }

    Cond is_point() const { return same(lo, hi); }
    Cond is_inverted() const { return lo.present && hi.present && hi.range.hi < lo.range.lo; }
    // Whether the range says all that the bounds do.
    Cond is_constant() const { return !lo.is_symbolic() && !hi.is_symbolic() && !is_inverted(); }
};

inline Bounds bounds_of(const Interval &a) {
    return {a.lo, a.hi};
}

} // namespace boundsmith
