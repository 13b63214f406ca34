// The first iteration must fill each window. It can compute the whole of it, but the loop's body is simpler,
// and folds are smaller, if the loop starts early and only producers run until its true start.
#pragma once

#include "src/sliding_window/windows.h"

namespace boundsmith::sliding {

// In an early iteration, each window holds what both that iteration and the true first one ask for.
struct WarmUp {
    // Undefined if the loop starts where it did.
    Expr start;
    // To be asserted, if it is defined.
    Expr start_fits;
    // The sites that run in the early iterations.
    std::unordered_set<const Site *> early;
    // The windows that those iterations fill. Each keeps no point behind the region of the iteration given.
    std::map<const Window *, Expr> filled_since;
    // For each of those, an iteration before which its new part is empty.
    std::map<const Window *, Expr> starts;
};

WarmUp plan_warm_up(const Survey &survey, const std::vector<Window> &windows, CallGraph &calls);

} // namespace boundsmith::sliding
