#pragma once

#include "fuzz/cases/case.h"

namespace boundsmith::fuzz {

// Whether one block of a kernel needs little of the Func. A GPU refuses a launch that needs over 48 KiB.
bool fits_shared_memory(const PipelineCase &pipeline, const std::string &func);

} // namespace boundsmith::fuzz
