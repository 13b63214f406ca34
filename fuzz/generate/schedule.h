#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// Gives a pipeline a schedule that Halide should accept, and makes its runs suit that schedule.
void add_random_schedule(PipelineCase &pipeline, Draw &draw, bool for_gpu);

} // namespace boundsmith::fuzz
