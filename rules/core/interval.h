#pragma once

#include "rules/core/range.h"

#include <Halide.h>

namespace boundsmith {

using Halide::Expr;

// One end of an interval: missing, a constant, or an expression that is evaluated at run time.
struct End {
    Type type;
    Cond present = false;
    // Whether it is built like Halide's own loop bounds, from sums, invariant factors, min and max.
    Cond affine = true;
    // Where the end's own value lies, even when the interval is inverted.
    Range range;
    // Undefined for a constant.
    Expr node;

    static End missing(Type of) { return {.type = of}; }
    static End constant(Type of, const Num &value) { return {of, true, true, Range::of(value), {}}; }

    Cond is_constant() const { return present && range.is_single(); }
    Cond is_symbolic() const { return present && !range.is_single(); }
    Expr expr() const;
};

// Whether two ends are known to be one and the same. "No" says nothing.
Cond same(const End &a, const End &b);

struct Ends {
    End lo;
    End hi;
};

// What is known of a value: it lies between the two ends, and also inside the constant range.
// A loop of no iterations gives lo > hi; then there is no value, but the ends are still evaluated.
struct Interval {
    Type type;
    End lo;
    End hi;
    Range range;

    static Interval unknown(Type of) { return {of, End::missing(of), End::missing(of), anything(of)}; }
    static Interval point(const End &at) { return {at.type, at, at, at.range}; }
    static Interval constant(Type of, const Range &values) {
        return {of, End::constant(of, values.lo), End::constant(of, values.hi), values};
    }

    Cond is_point() const { return same(lo, hi); }
    Cond is_inverted() const { return lo.present && hi.present && hi.range.hi < lo.range.lo; }
    // Whether the range says all that the ends do.
    Cond is_constant() const { return !lo.is_symbolic() && !hi.is_symbolic() && !is_inverted(); }
};

inline Ends ends_of(const Interval &a) {
    return {a.lo, a.hi};
}

} // namespace boundsmith
