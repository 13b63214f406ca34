// What is known of a value that is loaded from a Func. No bound of the compiler's is believed. A value that
// was computed is what some store wrote, and garbage is anything.
#pragma once

#include "verifier/pipelines/demands.h"
#include "verifier/statements/decider.h"
#include "verifier/statements/instance.h"

namespace boundsmith {

class LoadedValues {
public:
    LoadedValues(const Trace &trace, std::span<const Demand> demands, Unknowns &unknowns, Decider &decider);

    // About the loads behind a goal and its path. They hold if every load that matters was computed.
    Cond facts_for(const PathGoal &goal, bool only_bounds = false);

    // That a load lies in the compiler's bounds for it, if it was computed.
    Cond is_as_believed(const Access &load) {
        return implies(was_computed(load), load.believed.contains(load.value));
    }

    // Each production and element whose pure stage is proved to store all of its region.
    std::set<std::pair<size_t, int>> filled;

private:
    Cond facts_about(Cond terms, Instance &where, int depth, std::optional<size_t> but_for = std::nullopt);
    bool is_never_skipped(const Access &load);
    Cond was_computed(const Access &load);
    Cond was_stored(const Access &load, Instance &where, int depth);
    bool keeps_to_what_is_believed(const Access &load);

    const Trace &trace_;
    Unknowns &unknowns_;
    Decider &decider_;
    std::unordered_map<TermId, std::vector<const Demand *>> demands_;
    std::unordered_map<TermId, const Access *> loads_;
    // By storage, the paths on which a load from it is sure to be chosen.
    std::map<size_t, std::set<PathId>> sure_uses_;
    // By storage, element and bounds.
    std::map<std::tuple<size_t, int, TermId, TermId>, bool> keeps_to_it_;
    int loads_left_ = 0;
};

} // namespace boundsmith
