// What Halide's functions of these names promise, from the proved rules.
#pragma once

#include "src/boxes/deduced_box.h"

namespace boundsmith {

Box box_union(const Box &a, const Box &b);
Box box_intersection(const Box &a, const Box &b);
// True unless they are proved disjoint.
bool boxes_overlap(const Box &a, const Box &b);
// False unless it is proved.
bool box_contains(const Box &outer, const Box &inner);
// At least max - min.
Expr span_of_bounds(const HalideInterval &bounds);

bool provably_at_most(const Bound &a, const Bound &b);
// Whether every value of `inner` is proved to lie between the bounds of `outer`.
bool provably_contains(const Interval &outer, const Interval &inner, const Expr &given = {});

} // namespace boundsmith
