// A slope is how much a value changes when a variable goes up by one. Those of a sum, a difference and a
// `not` come from ideal.h. Nothing here but the last two rules has a width.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith::slope {

// Each takes a value, its slope, and an operand that stands still.
extern const RangeRule product;
extern const RangeRule quotient;

// These take a - b, and the slopes of a and of b.
extern const RangeRule least;
extern const RangeRule greatest;

// These take a - b and its slope. a <= b is a - 1 < b.
extern const RangeRule less;
extern const RangeRule equal;

// Takes the condition and its slope, and then what `least` does, for the two arms.
extern const RangeRule choice;

// Takes a value of a type, the ideal number that wraps to it, that number a step later, and its slope.
extern const RangeRule wrapping;
// Takes a value of a type and its slope, which cannot take it out of the type.
extern const RangeRule in_type;

// Every slope that a value of the type can have. Its ends are open.
Range any(Type type);

} // namespace boundsmith::slope
