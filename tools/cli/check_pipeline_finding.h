// A pipeline and its faults, in the user's terms.
#pragma once

#include "tools/findings/finding.h"
#include "verifier/check/pipeline_check.h"

namespace boundsmith {

// It is named by its generator or function, or else by where its output was defined.
findings::Subject subject_of(const CheckedPipeline &pipeline);

// But for its witness and its detail.
findings::Finding finding_of(const PipelineFault &fault, const CheckedPipeline &pipeline,
                             const findings::Subject &subject, bool by_stock);

} // namespace boundsmith
