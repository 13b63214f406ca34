// Faults of Halide 21's Vulkan backend that can take an index out of its bounds.
#pragma once

#include <Halide.h>

namespace boundsmith {

// It shifts zeros into a negative number, and so divides one wrongly too. It also lets a zero divisor
// through. This spells those with unsigned operations.
Halide::Internal::Stmt with_sound_vulkan_arithmetic(const Halide::Internal::Stmt &stmt);

// A kernel's bool arguments overlap. This passes each as an int32.
Halide::Internal::Stmt without_vulkan_bool_arguments(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
