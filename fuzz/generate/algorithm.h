#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// Inputs, Params, a graph of Funcs and some runs, with no schedule yet.
PipelineCase random_algorithm(Draw &draw, bool for_gpu);

} // namespace boundsmith::fuzz
