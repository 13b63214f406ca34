#pragma once

#include "fuzz/campaign/finding.h"

namespace boundsmith::fuzz {

// A C++17 program that needs only Halide. It exits with 0 if the case passes.
std::string standalone_program(const Finding &finding);

} // namespace boundsmith::fuzz
