#include "verifier/pipelines/windows.h"

#include "verifier/pipelines/demands.h"
#include "verifier/statements/term_run.h"

namespace boundsmith {
namespace {

std::vector<const Loop *> loops_between(const Trace &trace, const Production &production) {
    std::vector<const Loop *> loops;
    for (const size_t index :
         std::span(production.start.loops).subspan(trace.storages[production.storage].start.loops.size())) {
        loops.push_back(&trace.loops[index]);
    }
    return loops;
}

// Zero if neither end moves.
double step_of(Unknowns &unknowns, const Limits &ends, const Loop &loop) {
    const double lo = pace_of(unknowns, ends.lo, loop.at).step;
    const double hi = pace_of(unknowns, ends.hi, loop.at).step;
    return std::abs(lo) > std::abs(hi) ? lo : hi;
}

Ways ways_along(Unknowns &unknowns, const Production &production, const Loop &loop, bool is_around_the_load) {
    double step = 0;
    for (const Limits &ends : meant_after(production)) {
        const double own = step_of(unknowns, ends, loop);
        step = std::abs(own) > std::abs(step) ? own : step;
    }
    if (step == 0 || !loop.is_ordered) {
        return {is_around_the_load ? Way::now : Way::first};
    }
    // Only a condition follows the loop if the region is computed once, in its first iteration.
    constexpr double least_real_step = 1e-8;
    if (std::abs(step) < least_real_step) {
        return {Way::first, Way::rising, Way::falling};
    }
    return step > 0 ? Ways{Way::rising, Way::falling, Way::first}
                    : Ways{Way::falling, Way::rising, Way::first};
}

} // namespace

std::vector<Ways> ways_to_try(const Trace &trace, Unknowns &unknowns, const Production &production,
                              const Position &load, bool is_slid) {
    constexpr size_t most_tries = 5;
    const std::vector<const Loop *> loops = loops_between(trace, production);
    const size_t shared =
        loops_around_both(production.start, load) + loops.size() - production.start.loops.size();
    Ways likeliest;
    std::vector<Ways> others;
    for (size_t i = 0; i < loops.size(); i++) {
        others.push_back(ways_along(unknowns, production, *loops[i], i < shared));
        likeliest.push_back(others.back().front());
    }
    std::vector<Ways> tries{likeliest};
    if (const Ways now(loops.size(), Way::now); shared == loops.size() && now != likeliest) {
        tries.insert(is_slid ? tries.end() : tries.begin(), now);
    }
    for (size_t rank = 1; rank < 3; rank++) {
        for (size_t i = loops.size(); i-- > 0 && tries.size() < most_tries;) {
            if (rank < others[i].size()) {
                tries.push_back(likeliest);
                tries.back()[i] = others[i][rank];
            }
        }
    }
    return tries;
}

PickedProduction::PickedProduction(const Trace &trace, Unknowns &unknowns, const Production &production,
                                   const Position &load, std::vector<Num> point, const Ways &ways)
    : trace_(trace), unknowns_(unknowns), production_(production),
      storage_(trace.storages[production.storage]), load_(load), point_(std::move(point)),
      loops_(loops_between(trace, production)), now_(unknowns) {
    const size_t shared = loops_around_both(production.start, load) - storage_.start.loops.size();
    Cond is_now = true;
    for (size_t i = 0; i < loops_.size(); i++) {
        const Loop &loop = *loops_[i];
        Instance outside = instance_with(i, std::nullopt);
        const Range range{outside(loop.first), choose(is_now && i < shared, loop.at, outside(loop.last))};
        if (ways[i] == Way::now || ways[i] == Way::first) {
            picked_.push_back(ways[i] == Way::now ? loop.at : range.lo);
        } else {
            const auto test = [this, i, way = ways[i]](const Num &at) { return passes(i, way, at); };
            const Pick &pick = picks_.try_emplace(&loop, unknowns, range, test).first->second;
            picked_.push_back(pick.at());
            given_ = given_ && pick.facts() && pick.fact_at(range.hi);
        }
        is_now = is_now && picked_.back() == loop.at;
    }
    instance_ =
        std::make_unique<Instance>(is_now.is_true() ? now_ : instance_with(loops_.size(), std::nullopt));
}

// The first `count` loops are as picked. Those after the next are at their first iteration.
Instance PickedProduction::instance_with(size_t count, const std::optional<Num> &next) {
    // What was loaded outside the first loop that differs is the same.
    size_t same = 0;
    while (same < count && picked_[same].term() == loops_[same]->at.term()) {
        same++;
    }
    Instance result(unknowns_, same < loops_.size() ? loops_[same]->first_own : no_term);
    for (size_t i = same; i < loops_.size(); i++) {
        result.bind(
            loops_[i]->at,
            i < count            ? picked_[i]
            : i == count && next ? *next
                                 : result(loops_[i]->first));
    }
    return result;
}

// That the iteration's region does not start past the point.
Cond PickedProduction::passes(size_t depth, Way way, const Num &at) {
    Instance then = instance_with(depth, at);
    Cond all = true;
    for (size_t i = 0; i < point_.size(); i++) {
        if (const Limits &ends = meant_after(production_)[i]; step_of(unknowns_, ends, *loops_[depth]) != 0) {
            all = all && (way == Way::rising ? then(ends.lo) <= point_[i] : point_[i] <= then(ends.hi));
        }
    }
    return all;
}

Cond PickedProduction::has_run() {
    return instance()(unknowns_.leads(storage_.start.path, production_.start.path, false)) &&
           precedes(trace_, {production_.start, instance()}, {load_, now_}, storage_.start.loops.size());
}

Picked PickedProduction::is_kept(std::span<const Num> place, int element, bool repeats_are_right) {
    Picked kept;
    if (!storage_.is_folded && loops_.empty() && storage_.productions.size() == 1) {
        return kept;
    }
    const size_t shared = storage_.start.loops.size();
    for (const size_t index : storage_.accesses) {
        const Access &store = trace_.accesses[index];
        if (!store.is_store || store.element != element) {
            continue;
        }
        Instance then(unknowns_, storage_.first_own);
        Cond is_own = &trace_.productions[store.production] == &production_;
        for (size_t i = 0; i < loops_.size() && shared + i < loops_around_both(store.at, production_.start);
             i++) {
            const Num at = then(loops_[i]->at);
            is_own = is_own && at == picked_[i];
            kept.given = kept.given && (picks_.contains(loops_[i]) ? picks_.at(loops_[i]).fact_at(at) : true);
        }
        const Cond overwrites =
            then(unknowns_.leads(storage_.start.path, store.at.path, true)) &&
            are_equal(then(scalars(store.site)), place) &&
            !precedes(trace_, {store.at, then}, {production_.start, instance()}, shared) &&
            precedes(trace_, {store.at, then}, {load_, now_}, shared);
        kept.holds =
            kept.holds &&
            implies(overwrites, (is_own || repeats_are_right) && are_equal(then(store.point), point_));
    }
    return kept;
}

} // namespace boundsmith
