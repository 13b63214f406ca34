// A bound that saturates is computed in int64, which Metal, WebGPU, Direct3D 12 and plain Vulkan lack.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Takes the program before it has any bounds. If its own kernels use 64-bit integers, they are left alone.
void note_own_integers(const Halide::Internal::Stmt &program);

// Computes each such bound in a kernel for those APIs in 32 bits.
Halide::Internal::Stmt narrow_kernels(const Halide::Internal::Stmt &stmt, const Halide::Target &target);

} // namespace boundsmith
