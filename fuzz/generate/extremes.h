// Small pipelines of fixed shapes, which strain an engine's arithmetic or its speed.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// With a Param at or near a limit of int32, and regions on which nothing overflows. It has no schedule.
PipelineCase with_a_param_at_a_limit(Draw &draw);

// A chain of mirrored blurs, or many taps a Param apart, computed for each tile of the output.
PipelineCase with_bounds_that_grow(Draw &draw);

} // namespace boundsmith::fuzz
