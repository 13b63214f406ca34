// What must be known of a whole statement before any of it is instrumented.
#pragma once

#include "src/sanitizer/faults.h"

#include <unordered_set>

namespace boundsmith::sanitizer {

struct Survey {
    // Halide will drop any other let, and so never make the reads in it.
    std::unordered_set<std::string> used_names;
    // The lets that lead to an index, and the buffers that are read in one.
    std::unordered_set<std::string> index_names;
    std::unordered_set<std::string> index_buffers;
    // No fewer than the pairs of a stage and a buffer that it reads.
    size_t most_origins = 0;
    bool has_allocations = false;
};

Survey survey_of(const Stmt &stmt);

} // namespace boundsmith::sanitizer
