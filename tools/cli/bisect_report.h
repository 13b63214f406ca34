// What a bisection has found, as text and as JSON.
#pragma once

#include "fuzz/bisect/bisection.h"
#include "verifier/check/witness_search.h"

namespace boundsmith {

// Decides each culprit's evidence, and writes the files for each fault into `folder`.
void print_bisection(const Bisection &found, Solver solver, unsigned jobs,
                     const std::filesystem::path &folder, bool as_json);

} // namespace boundsmith
