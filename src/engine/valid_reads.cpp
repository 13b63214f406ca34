#include "src/engine/valid_reads.h"

#include "src/engine/func_definition.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::TailStrategy;

template <class Test>
bool any_stage(const ir::Function &func, Test test) {
    bool found = false;
    const auto check = [&](const ir::Definition &variant) { found = found || test(variant.schedule()); };
    if (func.has_pure_definition()) {
        for_each_variant(func.definition(), check);
    }
    for (const ir::Definition &update : func.updates()) {
        for_each_variant(update, check);
    }
    return found;
}

bool is_half_predicated(const ir::Split &split) {
    return split.split_type == ir::Split::SplitVar &&
           (split.tail == TailStrategy::PredicateStores || split.tail == TailStrategy::PredicateLoads);
}

bool has_predicated_tail(const ir::Function &func) {
    return any_stage(func, [](const ir::StageSchedule &stage) {
        return std::any_of(stage.splits().begin(), stage.splits().end(), is_half_predicated);
    });
}

} // namespace

void ValidReads::enter(const ir::Realize &storage) {
    realized_.insert(storage.name);
    if (slides(funcs_.at(storage.name))) {
        sliding_.insert(storage.name);
        // Halide 21 leaves holes in a window when a stage in or around it has a tail that computes extra.
        incomplete_.insert(storage.name);
    }
}

void ValidReads::leave(const ir::Realize &storage) {
    sliding_.erase(storage.name);
}

// Sliding rewinds a loop to fill its window, and all that comes before the window's consumer runs then too.
bool ValidReads::may_be_warming_up() const {
    return std::any_of(sliding_.begin(), sliding_.end(), [&](const std::string &func) {
        return !ready_at_.contains(func);
    });
}

bool ValidReads::computes_extra(const ir::Function &func) const {
    // An output is asked for the whole of its buffer, and a run that would write beyond that is refused.
    // Under a predicate it is not known what would be written.
    const auto is_predicated = [](const ir::Definition &update) { return !update.split_predicate().empty(); };
    const bool has_predicate = std::any_of(func.updates().begin(), func.updates().end(), is_predicated);
    const bool is_output = !realized_.contains(func.name()) && !has_predicate;
    const auto overruns = [&](const ir::Split &split) {
        return split.split_type == ir::Split::SplitVar && split.tail != TailStrategy::GuardWithIf &&
               split.tail != TailStrategy::Predicate && (!is_output || is_half_predicated(split));
    };
    const auto is_widened = [&](const ir::StageSchedule &stage) {
        return std::any_of(stage.splits().begin(), stage.splits().end(), overruns) ||
               !stage.fused_pairs().empty() || !stage.fuse_level().level.is_inlined();
    };
    const ir::FuncSchedule &schedule = func.schedule();
    // Where a predicate leaves nothing, one iteration's region need not lie inside that of the whole loop.
    const bool may_outgrow = !schedule.bounds().empty() || has_predicate;
    return (may_outgrow && !schedule.compute_level().is_root()) || any_stage(func, is_widened);
}

void ValidReads::enter(const ir::ProducerConsumer &stage) {
    if (stage.is_producer) {
        const ir::Function &func = funcs_.at(stage.name);
        producers_.push_back({stage.name, computes_extra(func), has_predicated_tail(func)});
    } else {
        ready_at_[stage.name] = producers_.size();
    }
}

void ValidReads::leave(const ir::ProducerConsumer &stage) {
    if (stage.is_producer) {
        producers_.pop_back();
    } else {
        ready_at_.erase(stage.name);
    }
}

bool ValidReads::is_producing(const std::string &func) const {
    return !ready_at_.contains(func) &&
           std::any_of(producers_.begin(), producers_.end(), [&](const Producer &producer) {
               return producer.name == func;
           });
}

void ValidReads::note_undef() {
    for (const Producer &producer : producers_) {
        incomplete_.insert(producer.name);
    }
}

// A Func inside a producer's loops is computed for the points that those loops really visit. One outside
// them is computed only for the points that the producer was asked for.
ValidReads::Verdict ValidReads::judge(const ir::Call &read, bool may_be_unused) {
    const auto ready = ready_at_.find(read.name);
    // An extern stage is held to the region that it was asked for outside all loops.
    const bool follows_loops = ready != ready_at_.end() && !funcs_.at(read.name).has_extern_definition();
    const bool is_computed =
        ready != ready_at_.end() && !may_be_unused && !incomplete_.contains(read.name) &&
        !may_be_warming_up() &&
        std::none_of(producers_.begin(), producers_.end(), std::mem_fn(&Producer::has_predicated_tail)) &&
        std::none_of(producers_.begin() + static_cast<ptrdiff_t>(follows_loops ? ready->second : 0),
                     producers_.end(), std::mem_fn(&Producer::computes_extra));
    const bool is_ideal = is_computed && !tainted_.contains(read.name);
    for (const Producer &producer : is_ideal ? std::span<const Producer>() : producers_) {
        tainted_.insert(producer.name);
    }
    return {is_computed,
            is_ideal || (is_computed && find_note(table_, Note::leans_on_reads, read.name,
                                                  static_cast<size_t>(read.value_index)) == nullptr)};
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

} // namespace boundsmith
