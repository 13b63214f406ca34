// The part of a sliding window that one iteration computes. Each step gives the end of that part which faces
// what is there already: its least point where the window rises, and its greatest where it falls.
#pragma once

#include <Halide.h>

namespace boundsmith::window {

enum class Way : uint8_t { rising, falling };

// Of the points past the one that the last iteration reached.
Halide::Expr past(Way way, const Halide::Expr &reached);
// Of the points that lie inside both ends.
Halide::Expr within(Way way, const Halide::Expr &end, const Halide::Expr &other);
// Of a rising part that also holds the last so many points up to `lead`.
Halide::Expr widened(const Halide::Expr &end, const Halide::Expr &lead, const Halide::Expr &count);

} // namespace boundsmith::window
