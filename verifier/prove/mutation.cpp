#include "verifier/prove/mutation.h"

#include "verifier/prove/inputs.h"

namespace boundsmith {

std::optional<bool> Mutation::forces(Site site) const {
    const bool is_guard = kind == Kind::guard_always_true || kind == Kind::guard_always_false;
    return is_guard && site == guard ? std::optional(kind == Kind::guard_always_true) : std::nullopt;
}

std::string Mutation::describe() const {
    switch (kind) {
    case Kind::none:
        return "unchanged";
    case Kind::swap_result_bounds:
        return "the result's ends swapped";
    case Kind::raise_lower_bound:
        return "the lower end raised by one";
    case Kind::lower_upper_bound:
        return "the upper end lowered by one";
    case Kind::swap_operand_bounds:
        return "the ends of " + operand_name(operand) + " swapped";
    default:
        return "the guard at " + guard.to_string() + " always " +
               (kind == Kind::guard_always_true ? "true" : "false");
    }
}

} // namespace boundsmith
