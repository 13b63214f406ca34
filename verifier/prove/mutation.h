// A deliberate fault, put into a rule as it runs, to check that the prover notices.
#pragma once

#include "rules/core/observer.h"

namespace boundsmith {

struct Mutation {
    enum class Kind : uint8_t {
        none,
        swap_result_bounds,
        raise_lower_bound,
        lower_upper_bound,
        swap_operand_bounds,
        guard_always_true,
        guard_always_false,
    };
    Kind kind = Kind::none;
    size_t operand = 0;
    Site guard;

    // The answer that the guard at `site` is made to give.
    std::optional<bool> forces(Site site) const;
    std::string describe() const;
};

} // namespace boundsmith
