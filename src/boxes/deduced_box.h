// Halide's Box, in the terms of the rules.
#pragma once

#include "src/bounds/abbreviations.h"

namespace boundsmith {

using Halide::Internal::Box;

struct Region {
    // Undefined if it is always in use. Otherwise the sides mean nothing where this is false.
    Expr used;
    std::vector<Deduced> sides;
};

// Whether Halide can size a buffer by it.
bool is_usable(const Deduced &side);
Region region_from(const Box &box);
// Ends that were made by a walk need its abbreviations.
Box to_box(const Region &region, const Abbreviations *abbreviations = nullptr);

// All that either holds. Their ranks must agree.
Region merged(const Region &a, const Region &b);
// The one where the condition holds, and the other where it does not. Either may be absent.
Region chosen(const Expr &condition, const Region *if_true, const Region *if_false);
// Simplifies each end that is none of the ends of `a` or `b`.
Region tidied(Region region, const Region &a, const Region &b);

} // namespace boundsmith
