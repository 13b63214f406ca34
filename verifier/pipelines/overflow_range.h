// Which values of a Param make the bounds of an allocation overflow.
#pragma once

#include "verifier/statements/decider.h"
#include "verifier/statements/trace.h"

namespace boundsmith {

struct OverflowRange {
    // One whose bounds can overflow.
    std::string func;
    std::string param;
    // Proved for mins, extents and other Params up to `ordinary_size`. Nothing if not even zero is safe.
    std::optional<Range> safe;
};

std::vector<OverflowRange> find_overflow_ranges(const Trace &trace, Unknowns &unknowns, Decider &decider);

} // namespace boundsmith
