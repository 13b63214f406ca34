#pragma once

#include "src/cli/commands.h"
#include "src/engine/walker.h"

namespace boundsmith {

struct BoundsInput {
    Expr expr;
    IntervalScope scope;
};

// Throws BadInput, with the position of the fault.
BoundsInput read_bounds_input(const BoundsArguments &arguments);

} // namespace boundsmith
