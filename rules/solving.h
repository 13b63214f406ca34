// Solving for a variable. What varies with it goes to the left of what does not, and then moves outwards.
#pragma once

#include "rules/core/rewrite.h"

#include <list>

namespace boundsmith::solving {

// The first that matches is taken. Each leaves the variable in no more places than it had.
const std::list<Rewrite> &rearrangements();

// For a comparison that those leave with a min or a max on its left, alone or in a difference: conditions on
// the operands of that.
const std::list<Rewrite> &case_splits();

} // namespace boundsmith::solving
