// What a pipeline makes of one bound of an interval, even where that bound overflows.
#pragma once

#include "rules/core/interval.h"
#include "verifier/smt/solver.h"

namespace boundsmith::fuzz {

struct CompiledBound {
    // Nothing if the bound is missing or refused, or is undefined for a reason other than int32 overflow.
    std::optional<Num> value;
    // Whether the engine's check on regions stops the run.
    bool is_refused = false;
    // Whether it overflowed, and has a comparison, whose sides that check leaves out.
    bool may_compare_wrapped_values = false;
};

// If the engine lets an overflow pass, the value is the wrapped one.
CompiledBound compiled_bound(const Expr &bound, const Model &values);

} // namespace boundsmith::fuzz
