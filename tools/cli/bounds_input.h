#pragma once

#include "src/bounds/walker.h"
#include "tools/cli/commands.h"

namespace boundsmith {

struct BoundsInput {
    Expr expr;
    IntervalScope scope;
};

// Throws BadInput, with the position of the fault.
BoundsInput read_bounds_input(const BoundsArguments &arguments);

} // namespace boundsmith
