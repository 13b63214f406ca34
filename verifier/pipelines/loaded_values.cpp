#include "verifier/pipelines/loaded_values.h"

namespace boundsmith {
namespace {

constexpr int most_depth = 5;
constexpr int most_loads = 24;

} // namespace

LoadedValues::LoadedValues(const Trace &trace, std::span<const Demand> demands, Unknowns &unknowns,
                           Decider &decider)
    : trace_(trace), unknowns_(unknowns), decider_(decider) {
    for (const Access &access : trace.accesses) {
        if (!access.is_store && access.has_production() && !trace.productions[access.production].is_given) {
            const Access *&load = loads_[access.value.term()];
            load = load != nullptr && load->has_beliefs ? load : &access;
        }
    }
    for (const Demand &demand : demands) {
        if (demand.load != nullptr) {
            demands_[demand.load->value.term()].push_back(&demand);
            if (demand.is_chosen.is_true() && !demand.load->is_in_its_production) {
                sure_uses_[demand.load->storage].insert(demand.path);
            }
        }
    }
}

Cond LoadedValues::facts_for(const PathGoal &goal, bool only_bounds) {
    loads_left_ = only_bounds ? 0 : most_loads;
    Instance here(unknowns_);
    return facts_about(goal.holds && unknowns_.leads(0, goal.path, false), here, 0);
}

Cond LoadedValues::facts_about(Cond terms, Instance &where, int depth, std::optional<size_t> but_for) {
    Cond known = true;
    if (!unknowns_.has(terms.term(), Unknown::Kind::load)) {
        return known;
    }
    for (const TermId id : unknowns_.behind(terms.term())) {
        const auto found = loads_.find(id);
        if (found == loads_.end() || found->second->storage == but_for || depth == most_depth) {
            continue;
        }
        const Access &load = *found->second;
        // Long chains of floats only drown the solver.
        if (load.value.is_real() && depth > 0) {
            continue;
        }
        // Bounds that are proved spare a search through the Funcs behind them, but say less.
        const bool is_bounded = keeps_to_what_is_believed(load);
        const Cond fact =
            (is_bounded ? where(load.believed.contains(load.value)) : true) &&
            ((is_bounded && depth > 0) || loads_left_-- <= 0 ? true : was_stored(load, where, depth));
        known = known && implies(where(was_computed(load)), fact);
    }
    return known;
}

// Halide skips a production if no arm that loads from it is chosen.
bool LoadedValues::is_never_skipped(const Access &load) {
    return std::ranges::any_of(sure_uses_[load.storage], [&](PathId use) {
        return unknowns_.is_on_the_way(use, load.at.path);
    });
}

// Either it matters, or it lies in a region that one production has filled and nothing overwrites.
Cond LoadedValues::was_computed(const Access &load) {
    const Storage &storage = trace_.storages[load.storage];
    const Production &production = trace_.productions[load.production];
    const bool is_plain =
        storage.productions.size() == 1 && production.start.loops == storage.start.loops &&
        !storage.is_folded && !load.is_in_its_production && filled.contains({load.production, load.element});
    Cond is_produced = is_never_skipped(load);
    Cond matters = false;
    for (const Demand *demand : demands_[load.value.term()]) {
        const Cond is_used = unknowns_.leads(storage.start.path, demand->path, true) && demand->is_chosen;
        is_produced = is_produced || is_used;
        matters = matters || (is_used && demand->is_meant);
    }
    if (!is_plain) {
        return matters;
    }
    return (is_produced && unknowns_.leads(storage.start.path, production.start.path, true) &&
            unknowns_.leads(production.start.path, load.at.path, true) &&
            contains(meant_after(production), load.point)) ||
           matters;
}

Cond LoadedValues::was_stored(const Access &load, Instance &where, int depth) {
    const Storage &storage = trace_.storages[load.storage];
    Cond by_any = false;
    for (const size_t index : storage.accesses) {
        const Access &store = trace_.accesses[index];
        if (!store.is_store || store.element != load.element) {
            continue;
        }
        Instance then(unknowns_, storage.first_own, &where);
        const Cond is_reached = unknowns_.leads(storage.start.path, store.at.path, true);
        const Cond is_meant =
            contains(meant_after(trace_.productions[store.production], store.stage), store.point);
        by_any =
            by_any ||
            (then(is_reached && is_meant) && are_equal(then(store.point), where(load.point)) &&
             then(store.value) == where(load.value) &&
             facts_about(is_reached && store.value < 0, then, depth + 1));
    }
    return by_any;
}

// Updates can be followed back only so far. But if each store keeps to the compiler's bounds whenever the
// values that it loads from its own Func do, then by induction all do.
bool LoadedValues::keeps_to_what_is_believed(const Access &load) {
    const Storage &storage = trace_.storages[load.storage];
    const auto is_fixed = [&](const Num &end) {
        return !unknowns_.has(end.term(), Unknown::Kind::loop) &&
               !unknowns_.has(end.term(), Unknown::Kind::load);
    };
    const auto is_own_load = [&](size_t index) {
        const Access &access = trace_.accesses[index];
        return !access.is_store && access.is_in_its_production && access.element == load.element;
    };
    if (!load.has_beliefs || !is_fixed(load.believed.lo) || !is_fixed(load.believed.hi)) {
        return false;
    }
    const std::tuple key(load.storage, load.element, load.believed.lo.term(), load.believed.hi.term());
    if (const auto [entry, is_new] = keeps_to_it_.try_emplace(key, false); !is_new) {
        return entry->second;
    }
    const Range whole = limits(unknowns_[load.value.term()].type);
    if ((load.believed.lo <= whole.lo && whole.hi <= load.believed.hi).is_true()) {
        return false;
    }
    const Halide::Internal::ScopedValue<int> own_budget(loads_left_, most_loads);
    Cond so_far = true;
    for (const size_t index : storage.accesses) {
        const Access &own = trace_.accesses[index];
        so_far = so_far &&
                 (is_own_load(index) ? implies(was_computed(own), load.believed.contains(own.value)) : true);
    }
    return keeps_to_it_[key] = std::ranges::all_of(storage.accesses, [&](size_t index) {
               const Access &store = trace_.accesses[index];
               if (!store.is_store || store.element != load.element) {
                   return true;
               }
               Instance here(unknowns_);
               const Cond keeps = load.believed.contains(store.value);
               const Cond is_meant =
                   contains(meant_after(trace_.productions[store.production], store.stage), store.point);
               const Cond others =
                   facts_about(keeps && unknowns_.leads(0, store.at.path, false), here, 1, load.storage);
               return decider_.find_violation(
                          {store.at.path, implies(so_far && is_meant && others, keeps)}) == Answer::unsat;
           });
}

} // namespace boundsmith
