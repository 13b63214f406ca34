// Runs a lowered statement once on terms, while its accesses have an index for each dimension.
#pragma once

#include "verifier/statements/trace.h"

namespace boundsmith {

Trace run_on_terms(const Halide::Internal::Stmt &stmt, Unknowns &unknowns, const RunOptions &options = {});

} // namespace boundsmith
