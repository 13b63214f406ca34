// A proof takes its hints from the lets that hold each stage's region. Some Halides drop a let as soon as
// nothing uses it, so on those the lets are carried past the simplifier.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Each chain of lets is followed by a call that uses those of regions.
Halide::Internal::Stmt with_regions_in_use(const Halide::Internal::Stmt &stmt);

// Each such call becomes lets again.
Halide::Internal::Stmt with_regions_as_lets(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
