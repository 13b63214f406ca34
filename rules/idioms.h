// Rules that stand in for an operator's own, where the walker knows more than the operands' intervals.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::idiom {

// a - w * (a / w), from a and w.
extern const IntervalRule remainder;
// a % w, with bounds that close in at run time when all of a lies in one period.
extern const IntervalRule modulo_in_one_period;
// A cast to int32 or int64 that is taken not to wrap.
extern const IntervalRule cast_that_fits;
// A cast of a magnitude to the signed type of its width. Its bounds saturate, and count as affine.
extern const IntervalRule saturated_magnitude;
// int32(abs(a)), from the bounds of a. Its bounds have no unsigned step, which could not be bounded again.
extern const IntervalRule signed_abs;
// A read of an input at a fixed position, which is its own bound.
extern const IntervalRule fixed_read;
// Takes a Param's least value, the Param and its greatest value.
extern const IntervalRule param;

} // namespace boundsmith::idiom
