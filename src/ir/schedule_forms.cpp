#include "src/ir/schedule_forms.h"

#include "src/ir/funcs.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::MemoryType;
using Halide::TailStrategy;

template <class Value>
bool is_one_of(Value value, std::initializer_list<Value> known) {
    return std::find(known.begin(), known.end(), value) != known.end();
}

template <class Test>
bool any_stage(const ir::Function &func, Test test) {
    bool found = false;
    for_each_stage(func, [&](const ir::Definition &variant) { found = found || test(variant.schedule()); });
    return found;
}

template <class Test>
bool every_stage(const ir::Function &func, Test test) {
    return !any_stage(func, std::not_fn(test));
}

// Every split has one of these tails. Fusing and renaming visit the same points.
bool has_only_tails(const ir::Function &func, std::initializer_list<TailStrategy> known,
                    std::optional<size_t> only = std::nullopt) {
    const auto is_known = [&](const ir::Split &split) {
        return is_one_of(split.split_type, {ir::Split::FuseVars, ir::Split::RenameVar}) ||
               (split.split_type == ir::Split::SplitVar && is_one_of(split.tail, known));
    };
    const auto has_known_tails = [&](const ir::StageSchedule &stage) {
        return std::all_of(stage.splits().begin(), stage.splits().end(), is_known);
    };
    if (!only) {
        return every_stage(func, has_known_tails);
    }
    bool all = true;
    for_each_variant(
        *only == 0 ? func.definition() : func.updates().at(*only - 1),
        [&](const ir::Definition &variant) { all = all && has_known_tails(variant.schedule()); });
    return all;
}

// These may visit extra points, but store at each of them what the definition gives.
bool has_whole_tails(const ir::Function &func) {
    return has_only_tails(
        func, {TailStrategy::GuardWithIf, TailStrategy::Predicate, TailStrategy::RoundUp,
               TailStrategy::ShiftInwards, TailStrategy::ShiftInwardsAndBlend, TailStrategy::RoundUpAndBlend,
               TailStrategy::Auto});
}

// Halide allows these loops only where no two iterations touch one site, unless it is told otherwise.
bool is_in_order(const ir::StageSchedule &stage) {
    using ir::ForType;
    const auto is_known = [](const ir::Dim &loop) {
        return is_one_of(loop.for_type, {ForType::Serial, ForType::Parallel, ForType::Vectorized,
                                         ForType::Unrolled, ForType::GPUBlock, ForType::GPUThread});
    };
    return !stage.atomic() && !stage.allow_race_conditions() &&
           std::all_of(stage.dims().begin(), stage.dims().end(), is_known);
}

bool is_predicated(const ir::Split &split) {
    return is_one_of(split.tail, {TailStrategy::PredicateLoads, TailStrategy::PredicateStores});
}

template <class Test>
bool any_split(const ir::Function &func, Test test) {
    return any_stage(func, [&](const ir::StageSchedule &stage) {
        return std::any_of(stage.splits().begin(), stage.splits().end(), test);
    });
}

bool stands_alone(const ir::StageSchedule &stage) {
    return stage.fused_pairs().empty() && fuse_level_of(stage).is_inlined();
}

} // namespace

// Storage of its own for each production, filled by the consumer's own task. Halide 21 leaves holes in a
// sliding window when a stage in or around it has a tail that computes extra.
bool holds_its_definition(const ir::Function &func) {
    const ir::FuncSchedule &schedule = func.schedule();
    const bool is_fresh = !slides(func) && !schedule.memoized() && !schedule.ring_buffer().defined();
    const bool is_plain_memory = is_one_of(
        schedule.memory_type(),
        {MemoryType::Auto, MemoryType::Heap, MemoryType::Stack, MemoryType::Register, MemoryType::GPUShared});
    return is_fresh && is_plain_memory && !schedule.async() && every_stage(func, is_in_order) &&
           every_stage(func, stands_alone);
}

bool keeps_to_its_region(const ir::Function &func, bool is_output, std::optional<size_t> stage) {
    const auto has_where = [](const ir::Definition &update) { return !update.split_predicate().empty(); };
    const bool has_predicate = std::any_of(func.updates().begin(), func.updates().end(), has_where);
    // An output is asked for the whole of its buffer, and a run that would write beyond that is refused.
    // Under a predicate it is not known what would be written.
    // Sliding widens one stage's region by what another's tail writes.
    const bool tails_keep_inside =
        is_output && !has_predicate
            ? has_whole_tails(func)
            : has_only_tails(func, {TailStrategy::GuardWithIf, TailStrategy::Predicate},
                             slides(func) ? std::nullopt : stage);
    // Where a predicate leaves nothing, one iteration's region need not lie inside that of the whole loop.
    const bool regions_nest =
        func.schedule().compute_level().is_root() || (func.schedule().bounds().empty() && !has_predicate);
    return tails_keep_inside && regions_nest && every_stage(func, stands_alone);
}

bool leads_its_inner_funcs(const ir::Function &func) {
    return has_whole_tails(func) && !func.schedule().async();
}

bool has_a_predicated_tail(const ir::Function &func) {
    return any_split(func, is_predicated);
}

bool is_free_of_races(const ir::Definition &stage) {
    bool all = true;
    for_each_variant(stage, [&](const ir::Definition &variant) {
        const auto is_impure = [](const ir::Call &call) { return call.is_extern() && !call.is_pure(); };
        const bool repeats_its_values =
            variant.is_init() && std::ranges::none_of(variant.values(), [&](const Expr &value) {
                return has_call(value, is_impure);
            });
        const auto keeps_iterations_apart = [&](const ir::Split &split) {
            return split.split_type != ir::Split::SplitVar ||
                   is_one_of(split.tail, {TailStrategy::GuardWithIf, TailStrategy::Predicate,
                                          TailStrategy::PredicateStores}) ||
                   (is_one_of(split.tail,
                              {TailStrategy::RoundUp, TailStrategy::ShiftInwards, TailStrategy::Auto}) &&
                    (repeats_its_values || !variant.is_init()));
        };
        const auto is_serial_or_pure = [](const ir::Dim &loop) {
            return !loop.is_rvar() || !loop.is_unordered_parallel() ||
                   loop.for_type == ir::ForType::Vectorized;
        };
        const ir::StageSchedule &schedule = variant.schedule();
        all = all &&
              (schedule.atomic() ||
               (!schedule.allow_race_conditions() &&
                std::ranges::all_of(schedule.splits(), keeps_iterations_apart) &&
                std::ranges::all_of(schedule.dims(), is_serial_or_pure)));
    });
    return all;
}

// Halide does not lock that of a specialization.
Halide::LoopLevel fuse_level_of(const ir::StageSchedule &stage) {
    return Halide::LoopLevel(stage.fuse_level().level).lock();
}

bool is_computed_with_another(const ir::Function &func) {
    return !every_stage(func, stands_alone);
}

bool slides(const ir::Function &func) {
    const ir::FuncSchedule &schedule = func.schedule();
    return !schedule.compute_level().is_inlined() && !schedule.store_level().is_inlined() &&
           !(schedule.store_level() == schedule.compute_level());
}

bool is_staged(const ir::Function &func, size_t dimension) {
    const ir::FuncSchedule &schedule = func.schedule();
    if (schedule.compute_level().is_inlined() || schedule.compute_level().is_root() || slides(func) ||
        !func.has_pure_definition()) {
        return false;
    }
    const std::string &name = func.args()[dimension];
    const auto is_reshaped = [&](const ir::StageSchedule &stage) {
        const auto splits = [&](const ir::Split &split) {
            return split.old_var == name || split.inner == name || split.outer == name;
        };
        const auto needs_a_constant = [&](const ir::Dim &loop) {
            return loop.var == name && loop.for_type != ir::ForType::Serial &&
                   loop.for_type != ir::ForType::Parallel && loop.for_type != ir::ForType::GPUThread;
        };
        return std::any_of(stage.splits().begin(), stage.splits().end(), splits) ||
               std::any_of(stage.dims().begin(), stage.dims().end(), needs_a_constant);
    };
    const auto is_bound = [&](const ir::Bound &bound) { return bound.var == name; };
    return !any_stage(func, is_reshaped) &&
           std::none_of(schedule.bounds().begin(), schedule.bounds().end(), is_bound);
}

bool shares_loops_with_another_func(const ir::Function &func) {
    bool found = false;
    for_each_stage(func, [&](const ir::Definition &stage) {
        const Halide::LoopLevel level = fuse_level_of(stage.schedule());
        found = found || (!level.is_inlined() && !level.is_root() && level.func() != func.name()) ||
                std::ranges::any_of(stage.schedule().fused_pairs(), [](const ir::FusedPair &pair) {
                    return pair.func_1 != pair.func_2;
                });
    });
    return found;
}

} // namespace boundsmith
