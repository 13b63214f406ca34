// The forms of schedule whose effect on a Func's buffer the engine knows. Each test names what it allows, so
// a tail, a loop or a kind of storage that is not named here is not believed.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Whether, once it has been produced, each site of its region holds what its definition gave in this run.
bool holds_its_definition(const Halide::Internal::Function &func);

// Whether the loops of one stage, or else of all, visit no point outside the region that it was asked for.
bool keeps_to_its_region(const Halide::Internal::Function &func, bool is_output,
                         std::optional<size_t> stage = std::nullopt);

// Whether a Func that is computed inside its loops is computed for every point that they visit.
bool leads_its_inner_funcs(const Halide::Internal::Function &func);

// Whether no two iterations of its parallel loops can touch one site, but to store one value or atomically.
bool is_free_of_races(const Halide::Internal::Definition &stage);

Halide::LoopLevel fuse_level_of(const Halide::Internal::StageSchedule &stage);
bool is_computed_with_another(const Halide::Internal::Function &func);

bool slides(const Halide::Internal::Function &func);

// PredicateLoads or PredicateStores.
bool has_a_predicated_tail(const Halide::Internal::Function &func);

// Whether it is computed and stored in one inner loop, with this dimension left as a plain loop. Its
// region there may then shrink at run time to no harm.
bool is_staged(const Halide::Internal::Function &func, size_t dimension);

// By compute_with.
bool shares_loops_with_another_func(const Halide::Internal::Function &func);

} // namespace boundsmith
