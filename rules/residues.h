// A residue says that a value is `modulus * k + remainder` for some whole k. Each operand of these rules is
// three numbers: that k, of which nothing is known, the modulus and the remainder. The last operand is the
// result's modulus, which the caller finds and the precondition checks. The meaning is the result less a
// multiple of that, so what a rule gives is the result's remainder.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith::residue {

// The same value, by a modulus that divides its own.
extern const RangeRule coarsened;
extern const RangeRule sum;
extern const RangeRule difference;
extern const RangeRule product;
// The last operand is a constant divisor, which divides the modulus and so gives the new one.
extern const RangeRule quotient;

} // namespace boundsmith::residue
