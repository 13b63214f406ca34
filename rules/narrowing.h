// What a condition says about the values in it.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::narrow {

// The first operand, given that it stands in this relation to the second.
extern const IntervalRule less;
extern const IntervalRule at_most;
extern const IntervalRule greater;
extern const IntervalRule at_least;
extern const IntervalRule unequal;

// The same value, with bounds that are computed so as not to overflow in whatever is done with them.
extern const IntervalRule saturating;
// Takes a limit on a value and that value's own interval, and gives a limit that lies no further from the
// interval than is needed to leave it empty.
extern const IntervalRule within_reach;
// A limit on a coordinate, with bounds that leave room in int32 for another coordinate to be added.
extern const IntervalRule with_headroom;

// An operand, from the result of an operation and its other operand. For int32 and int64, which cannot wrap.
// u from u + v and v.
extern const IntervalRule addend;
// u from u - v and v.
extern const IntervalRule minuend;
// v from u - v and u.
extern const IntervalRule subtrahend;
// u from u * v and v.
extern const IntervalRule factor;
// Takes u / v, v and u, and gives u.
extern const IntervalRule dividend;

} // namespace boundsmith::narrow
