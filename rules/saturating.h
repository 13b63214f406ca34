// The saturating arithmetic of int32 ends, for a device that has no wider integer.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::in_32_bits {

extern const EndRule sum;
extern const EndRule difference;
extern const EndRule product;
extern const EndRule quotient;

} // namespace boundsmith::in_32_bits
