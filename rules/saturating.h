// The saturating arithmetic of int32 bounds, for a device that has no wider integer.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith::in_32_bits {

extern const BoundRule sum;
extern const BoundRule difference;
extern const BoundRule product;
extern const BoundRule quotient;

} // namespace boundsmith::in_32_bits
