// Which loaded values matter. Halide computes with garbage in tails and in arms that are not chosen, so a
// load matters only where it steers a store into the region that the store's stage is meant to leave right.
#pragma once

#include "verifier/statements/trace.h"

namespace boundsmith {

struct Demand {
    const Access *store;
    // Null for the zero that stands in for a load which a predicate turned off.
    const Access *load;
    PathId path;
    // That the store is one of those that are meant to be right.
    Cond is_meant;
    // That the loaded value is chosen.
    Cond is_chosen;
};

std::vector<Demand> demands_of(const Trace &trace, Unknowns &unknowns);

// What a stage is meant to leave right. Past the last, what that one is.
const Area &meant_after(const Production &production, size_t stage = SIZE_MAX);

} // namespace boundsmith
