// Shifts of ideal amounts, for the operators that are built from them.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

// The low bits of a * 2^n, even in int32 and int64, for an n from zero up to the width.
Num wrapped_times_power(Type type, const Num &a, const Num &n);
extern const RangeRule wrapping_shift;

// a << n in a type. A negative amount shifts right, and one as large as the width is undefined.
Meaning shifted_left(Type type, const Num &a, const Num &n);
extern const RangeRule left_shift;

// A value of each type, and an amount of its width and either signedness.
std::vector<Signature> shifting(std::span<const Type> values);

} // namespace boundsmith
