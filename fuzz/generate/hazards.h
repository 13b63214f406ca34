// Values that an engine is tempted to believe too much about, in programs that must be safe all the same.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// For some Params, the values that runs choose from.
using Choices = std::map<std::string, std::vector<Num>>;

inline constexpr int largest_hazard = 4000;

// Adds some Funcs, with inputs and Params of their own. The last is an int32 of one dimension, which can be
// read anywhere and lies within `largest_hazard` of zero. It reads a table beneath a clamp, or tests for
// special floats.
Choices add_hazard(PipelineCase &pipeline, Draw &draw);

} // namespace boundsmith::fuzz
