// Halide's Box, in the terms of the rules.
#pragma once

#include "src/bounds/abbreviations.h"

namespace boundsmith {

using Halide::Internal::Box;

struct DeducedBox {
    // Undefined if it is always in use. Otherwise the dimensions mean nothing where this is false.
    Expr used;
    std::vector<Deduced> dimensions;
};

// Whether Halide can size a buffer by it.
bool is_usable(const Deduced &dimension);
DeducedBox deduced_from(const Box &box);
// Bounds that were made by a walk need its abbreviations.
Box to_box(const DeducedBox &region, const Abbreviations *abbreviations = nullptr);

// All that either holds. Their ranks must agree.
DeducedBox merged(const DeducedBox &a, const DeducedBox &b);
// The one where the condition holds, and the other where it does not. Either may be absent.
DeducedBox chosen(const Expr &condition, const DeducedBox *if_true, const DeducedBox *if_false);
// Simplifies each bound that is none of the bounds of `a` or `b`.
DeducedBox tidied(DeducedBox region, const DeducedBox &a, const DeducedBox &b);

} // namespace boundsmith
