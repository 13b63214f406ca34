// What a user may choose about the engine. It runs inside other programs, so it reads the environment.
#pragma once

#include "src/boundsmith.h"

#include <optional>

namespace boundsmith {

struct Settings {
    // BOUNDSMITH_CASTS: wrap or assume-fit.
    bool casts_fit = false;
    // BOUNDSMITH_VALUE_BOUNDS: for a Func with no directive of its own.
    ValueBounds value_bounds = ValueBounds::automatic;
    // BOUNDSMITH_VALUE_BUDGET: the most nodes in each expression of an automatic Func's summary.
    size_t value_budget = 256;
    // BOUNDSMITH_EXPLAIN: whether to print each unbounded access as it is found.
    bool explain = false;
};

// Read once. Throws Halide::CompileError on a value that means nothing.
const Settings &settings();

std::optional<ValueBounds> value_bounds_named(std::string_view name);

} // namespace boundsmith
