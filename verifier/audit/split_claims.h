// What must be true of a loop nest, whatever its range and its factors.
#pragma once

#include "verifier/audit/split_schedules.h"
#include "verifier/statements/decider.h"

namespace boundsmith {

enum class SplitProperty : uint8_t {
    visits_all,
    visits_once,
    keeps_values,
    stays_near,
    keeps_promises,
    box_holds,
    box_is_exact
};

inline constexpr std::array split_property_names{
    "every point is visited",
    "an update visits each point once",
    "no store inside the range loses a value",
    "what lies beyond the range is within the strategy's allowance",
    "each promise_clamped is true",
    "the engine's box holds every access",
    "the engine's box is exact"};

struct SplitClaim {
    PathGoal goal;
    // For a claim that guesses which iteration visits a point: a goal that holds if none does.
    std::optional<PathGoal> if_none_visits{};
};

// Nothing if the property is not asked of this nest. Its unknowns are named "x.min.0", "x.extent.0", the same
// for y, "point_x" and "point_y", and as the factors are, unless those are `pinned`.
std::optional<SplitClaim>
split_claim(SplitProperty property, const LoopNest &nest, const Model &pinned, Unknowns &unknowns);

} // namespace boundsmith
