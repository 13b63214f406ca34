// What a case needs so that a Func can be memoized, and so that its cache is used.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// Halide memoizes nothing that reads an input, unless a tag hides that. This adds such tags, and sometimes
// hides Params as well. False if it cannot be done.
bool prepare_to_memoize(PipelineCase &pipeline, const std::string &name, Draw &draw);

// Has most runs follow a call with the Params of another.
void add_earlier_calls(PipelineCase &pipeline, Draw &draw);

} // namespace boundsmith::fuzz
