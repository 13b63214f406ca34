// Halide 21's Vulkan backend shifts zeros into a negative number, and so divides one wrongly too. It also
// lets a zero divisor through, and cannot count bits. An index that does any of these leaves its bounds.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Spells them, in Vulkan kernels, with unsigned operations that the backend gets right.
Halide::Internal::Stmt with_sound_vulkan_arithmetic(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
