// The steps by which a Func's value is bounded from its definition. A summary is a pair of expressions in
// the Func's arguments, between which its value lies.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::values {

// Takes the bounds of a summary's two expressions over a call's arguments, and the value: gives the value.
extern const IntervalRule bind;
// Takes a specialization's condition, its value, and the value without it.
extern const IntervalRule merge;
// The same value with no symbolic bound, for when those have grown too large.
extern const IntervalRule fall_back;
// Takes whether a term is added, a value and that term.
extern const IntervalRule maybe_add;
// Takes a summary's lower expression, what was read, and its upper expression.
extern const BoundRule clamp;

} // namespace boundsmith::values
