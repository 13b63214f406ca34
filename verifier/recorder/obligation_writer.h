// Cuts an expression loose from the loops, lets and conditions around it.
#pragma once

#include "verifier/recorder/record.h"

#include <Halide.h>

namespace boundsmith {

using Halide::Expr;
using HalideInterval = Halide::Internal::Interval;

// What lies around an expression, from the outside in.
struct Enclosure {
    Obligation::Variable::Role role;
    std::string name;
    // A let's value, and a guard's condition, is `hi`. An undefined bound is a missing one.
    Expr lo;
    Expr hi;
    // The bounds of the query's own scope are outside all of it.
    bool is_given = false;
    // Of a ranged variable that is not given.
    Halide::Type type = Halide::Int(32);
};

// What the claimant takes a read of a Func to give.
using Belief = std::function<HalideInterval(const Expr &read)>;

// Throws Unwritable if the expression or a bound has a type that has no rules.
Obligation write_obligation(const std::vector<Enclosure> &around, const Expr &expr,
                            const HalideInterval &claimed, const HalideInterval &other, const Belief &belief);

struct Unwritable {};

} // namespace boundsmith
