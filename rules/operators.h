// The operators that other rules or the walker call by name. The rest are found through Operator::all().
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::ops {

extern const Operator add;
extern const Operator sub;
extern const Operator mul;
extern const Operator div;
extern const Operator min;
extern const Operator max;
extern const Operator mod;
extern const Operator abs;
extern const Operator absd;

extern const Operator eq;
extern const Operator lt;
extern const Operator le;
extern const Operator logical_and;
extern const Operator logical_or;
extern const Operator select;
extern const Operator mux;

extern const Operator cast;
extern const Operator saturating_cast;
extern const Operator saturating_add;
extern const Operator saturating_sub;
extern const Operator shift_left;
extern const Operator shift_right;
extern const Operator concat_bits;

extern const Operator let;
extern const Operator pass_through;
extern const Operator ramp;
extern const Operator broadcast;
extern const Operator shuffle;

// The index that picks a mux's nth value. Past the limit of the index's type it wraps.
Num mux_position(Type index, size_t n);

// The operator whose repeated use is a VectorReduce.
const Operator &reduction_step(Halide::Internal::VectorReduce::Operator reduce);

} // namespace boundsmith::ops
