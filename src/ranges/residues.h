// Halide's modulus_remainder.
#pragma once

#include <Halide.h>

namespace boundsmith {

using Halide::Internal::ModulusRemainder;

// The modulus is never negative, and unless it is zero the remainder lies below it.
ModulusRemainder residue_of(const Halide::Expr &expr, const Halide::Internal::Scope<ModulusRemainder> &names);

} // namespace boundsmith
