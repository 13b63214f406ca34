// Random scheduled pipelines, free of undefined behaviour.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

#include <rapidcheck/Gen.h>

namespace boundsmith::fuzz {

rc::Gen<PipelineCase> pipelines(bool for_gpu, const Focus &focus = {});

// The one that a campaign tries under this number.
PipelineCase pipeline_numbered(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus);

} // namespace boundsmith::fuzz
