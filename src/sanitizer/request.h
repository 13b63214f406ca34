#pragma once

#include "src/sanitizer/faults.h"
#include "src/sanitizer/mode.h"

namespace boundsmith::sanitizer {

// What one pipeline is to be checked for.
struct Request {
    Mode mode;
    Halide::Target target;
    // By buffer: the bounds that stock believes of an integer Func's values.
    std::map<std::string, ir::Interval> claimed_values{};
};

} // namespace boundsmith::sanitizer
