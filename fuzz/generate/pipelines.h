// Random scheduled pipelines, free of undefined behaviour.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

#include <rapidcheck/Gen.h>

namespace boundsmith::fuzz {

rc::Gen<PipelineCase> pipelines(bool for_gpu, const Focus &focus = {});

// The one that a campaign tries under this number.
PipelineCase pipeline_numbered(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus);
// Another, for a target that is only compiled for. Most of those for a GPU have no 64-bit type.
PipelineCase pipeline_to_compile(uint64_t seed, uint64_t number, bool for_gpu, const Focus &focus);

} // namespace boundsmith::fuzz
