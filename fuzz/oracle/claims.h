// Holds the intervals that the engine in force claims for a pipeline against the reference's values.
#pragma once

#include "fuzz/oracle/built_pipeline.h"
#include "fuzz/oracle/outcome.h"
#include "fuzz/oracle/reference.h"

namespace boundsmith::fuzz {

// Each looks at the reference's latest run. The first tries only the value of each Func. The second tries
// every subexpression from the leaves up, so its gist names the operator that is at fault.
Outcome check_func_values(const PipelineCase &pipeline, const BuiltPipeline &built, Reference &reference);
Outcome check_every_part(const PipelineCase &pipeline, const BuiltPipeline &built, Reference &reference);

// Whether it is an operation that the assumption abs-of-ends speaks of, and such a value of it, or such an
// upper bound, breaks that. The type's own limit is no more than a missing bound.
bool breaks_abs_of_ends(const Expr &expr, const std::optional<Num> &value);

// A failure, unless the value lies between the bounds that there are.
Outcome
escape_from(const std::optional<Num> &lo, const std::optional<Num> &hi, const Expr &expr, const Num &value);

} // namespace boundsmith::fuzz
