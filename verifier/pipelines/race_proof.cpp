#include "verifier/pipelines/race_proof.h"

#include "verifier/statements/term_run.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

struct RaceGoal {
    const Loop *loop;
    const Access *store;
    // That no other iteration touches the store's site, and the same but for stores of the same value.
    PathGoal is_apart;
    PathGoal is_harmless;
};

RaceGoal goal_for(Goals &goals, const Access &store, size_t depth) {
    const Trace &trace = goals.trace;
    const size_t index = store.at.loops[depth];
    const Loop &loop = trace.loops[index];
    std::vector<const Access *> others;
    for (const size_t other : trace.storages[store.storage].accesses) {
        const Access &access = trace.accesses[other];
        if (access.at.loops.size() > depth && access.at.loops[depth] == index) {
            others.push_back(&access);
        }
    }
    // A pure definition has one value for each point, however often a tail stores it.
    const bool is_pure = std::ranges::all_of(others, [&](const Access *access) {
        return access->is_store && access->stage == 0 && access->production == store.production;
    });
    RaceGoal goal{&loop, &store, {store.at.path}, {store.at.path}};
    for (const Access *other : others) {
        if (other->element != store.element || (other->is_atomic && store.is_atomic)) {
            continue;
        }
        Instance then(goals.unknowns, loop.first_own);
        const Cond meets =
            then(loop.at) != loop.at && then(goals.unknowns.leads(loop.outside, other->at.path, true)) &&
            are_equal(then(scalars(other->site)), scalars(store.site));
        const Cond is_repeated =
            !is_pure ? false
            : trace.storages[store.storage].is_folded
                ? are_equal(then(other->point), store.point)
                : true;
        goal.is_apart.holds = goal.is_apart.holds && implies(meets, is_repeated);
        goal.is_harmless.holds =
            goal.is_harmless.holds &&
            implies(meets, is_repeated || (other->is_store ? then(other->value) == store.value : false));
    }
    return goal;
}

// A loop's name starts with its Func's and its stage's.
Culprit schedule_of(const Loop &loop, const Access &store) {
    const size_t dot = loop.name.find(".s");
    return dot == std::string::npos
               ? store.maker
               : Culprit{loop.name.substr(0, dot),
                         std::strtoul(&loop.name[dot + 2], nullptr, 10),
                         {"set_dim_type"}};
}

} // namespace

void prove_no_races(Goals &goals) {
    std::vector<RaceGoal> races;
    std::vector<PathGoal> tries;
    for (const Access &store : goals.trace.accesses) {
        if (!store.is_store || !store.has_storage()) {
            continue;
        }
        for (size_t depth = goals.trace.storages[store.storage].start.loops.size();
             depth < store.at.loops.size(); depth++) {
            if (!goals.trace.loops[store.at.loops[depth]].is_ordered) {
                tries.push_back(races.emplace_back(goal_for(goals, store, depth)).is_apart);
            }
        }
    }
    const std::vector<bool> proved = goals.prove_quickly(tries);
    GoalCount &count = goals.proof.count(Topic::races);
    count.goals = races.size();
    std::set<std::string> told;
    for (size_t i = 0; i < races.size(); i++) {
        RaceGoal &race = races[i];
        const std::string &func = race.store->func;
        if (goals.is_cut_off(race.is_apart.path) || (!proved[i] && told.contains(func))) {
            continue;
        }
        if (proved[i] || goals.prove_quickly({&race.is_harmless, 1}).front() ||
            goals.decide(race.is_apart) == Answer::unsat) {
            count.proved++;
            continue;
        }
        told.insert(func);
        goals.report(
            {.fault =
                 {.what = fmt::format("no two iterations of {} race on {}", race.loop->name, func),
                  .func = func,
                  .pass = "the schedule",
                  .reason =
                      "one iteration stores to a site that another touches, and the update is not atomic",
                  .culprit = schedule_of(*race.loop, *race.store)},
             .goals = {race.is_harmless,
                       {race.is_harmless.path, race.is_harmless.holds || !goals.has_extents_from(7)}},
             .sought = Sought::race,
             .is_exact = false});
    }
}

} // namespace boundsmith
