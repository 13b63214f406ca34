// From an ideal result to a value of a type. This is the only place that knows how types overflow.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

// Integers keep their low bits.
extern const RangeRule wrap;
// Integers stop at the type's limits.
extern const RangeRule saturate;
// Floats are rounded, and the proof knows it.
extern const RangeRule round_off;
// What ordinary arithmetic does: int32 and int64 must not overflow, other integers wrap, floats are reals.
extern const RangeRule fit;

Meaning fitted(Type type, const Num &ideal);
Num saturated(Type type, const Num &ideal);

// Keeps what lies inside a type, for an operation that cannot give anything else. A bound that is cut off
// becomes a missing one, so that no later sum of constants overflows.
Range clip(Type type, const Range &range);

// Whether the type wraps and some value of the range would. Symbolic bounds are of no use then.
bool may_wrap(Type type, const Range &ideal, Site site = Site::here());

} // namespace boundsmith
