#include "verifier/pipelines/access_proof.h"

#include "verifier/statements/symbolic_run.h"

#include <fmt/format.h>

#include <numeric>

namespace boundsmith {
namespace {

PathGoal goal_of(const Access &access, size_t dimension) {
    const Limits &held = access.region.at(dimension);
    const Value &index = access.site[dimension];
    return {access.at.path, held.contains(index.lanes.at(0)), held.defined && index.defined};
}

// Each definition is told of once for each Func that it accesses.
std::string subject_of(const Access &access) {
    return access.is_store ? access.func
                           : fmt::format("{} {} {}", access.func, access.maker.func, access.maker.stage);
}

// One dimension of an access.
struct Index {
    const Access *access;
    size_t dimension;
    PathGoal goal;
    Answer violated = Answer::unknown;
};

std::vector<Index>
quickly_decided(Goals &goals, const Trace &trace, const std::function<bool(const Access &)> &is_wanted) {
    std::vector<Index> indices;
    std::vector<PathGoal> tries;
    std::vector<std::string> groups;
    for (const Access &access : trace.accesses) {
        for (size_t i = 0; is_wanted(access) && i < access.site.size(); i++) {
            tries.push_back(indices.emplace_back(Index{&access, i, goal_of(access, i)}).goal);
            groups.push_back(fmt::format("{} {}", access.func, i));
        }
    }
    const std::vector<bool> proved = goals.prove_quickly(tries, groups);
    for (size_t i = 0; i < indices.size(); i++) {
        indices[i].violated = proved[i] ? Answer::unsat : Answer::unknown;
    }
    return indices;
}

// An overrun shows to guard pages only once it is past an allocation's padding.
Suspicion suspicion_of(const Index &index, const PathGoal &goal) {
    constexpr int padding = 64;
    const Access &access = *index.access;
    const Limits &region = access.region[index.dimension];
    const Num &at = access.site[index.dimension].lanes.at(0);
    return {
        .fault = {.what = fmt::format("each {} {} lies inside its {} in dimension {}",
                                      access.is_store ? "store to" : "load of", access.func,
                                      access.buffer.empty() ? "allocation" : "buffer", index.dimension),
                  .func = access.func,
                  .culprit = access.maker},
        .goals = {goal,
                  {goal.path, goal.holds || Limits{region.lo - padding, region.hi + padding}.contains(at),
                   goal.defined}},
        .sought = Sought::stray_access,
        .wanted = {region.lo, region.hi, at}};
}

class AccessProver {
public:
    explicit AccessProver(Goals &goals) : goals_(goals) {}

    void prove() {
        std::vector<Index> indices = quickly_decided(goals_, goals_.trace, [&](const Access &access) {
            return !goals_.is_cut_off(access.at.path);
        });
        decide_the_rest(indices);
        // Those with a witness come first. If a store strays, the loads of its Func add nothing.
        std::set<const Access *> refuted;
        for (const Answer kind : {Answer::sat, Answer::unknown}) {
            for (const Index &index : indices) {
                if (index.violated == kind && !goals_.is_finished() && !told_.contains(index.access->func) &&
                    told_.insert(subject_of(*index.access)).second) {
                    report(index);
                }
            }
        }
        std::set<const Access *> open;
        for (const Index &index : indices) {
            if (index.violated != Answer::unsat) {
                (index.violated == Answer::sat &&
                         (refuted_.contains(index.access->func) ||
                          refuted_.contains(subject_of(*index.access)))
                     ? refuted
                     : open)
                    .insert(index.access);
            }
        }
        if (goals_.options.run && !goals_.is_finished()) {
            refuted.merge(refuted_by_wrapping());
            try_zero_divisors();
        }
        PipelineProof &proof = goals_.proof;
        proof.accesses = goals_.trace.accesses.size();
        proof.refuted = refuted.size();
        proof.proved =
            static_cast<size_t>(std::ranges::count_if(goals_.trace.accesses, [&](const Access &access) {
                return !refuted.contains(&access) && !open.contains(&access) &&
                       !goals_.is_cut_off(access.at.path);
            }));
    }

private:
    // Once a Func has a few accesses that are not proved, more of them would only cost time.
    void decide_the_rest(std::vector<Index> &indices) {
        constexpr size_t most_failures = 2;
        std::map<std::string, size_t> failures;
        std::map<std::pair<PathId, TermId>, const Index *> decided;
        for (Index &index : indices) {
            if (index.violated == Answer::unsat) {
                continue;
            }
            if (const auto [same, is_new] =
                    decided.try_emplace({index.goal.path, index.goal.holds.term()}, &index);
                !is_new) {
                index.goal = same->second->goal;
                index.violated = same->second->violated;
            } else if (failures[subject_of(*index.access)] < most_failures) {
                index.violated = goals_.decide(index.goal);
                failures[subject_of(*index.access)] += index.violated == Answer::unsat ? 0 : 1;
            }
        }
    }

    void report(const Index &index) {
        Suspicion suspicion = suspicion_of(index, index.goal);
        // Where Z3 finds no witness, a few tiles may still show a fault.
        suspicion.goals.push_back({index.goal.path, !goals_.has_extents_from(7)});
        PipelineFault fault = goals_.judged(suspicion);
        if (fault.is_refuted) {
            refuted_.insert(subject_of(*index.access));
            std::tie(fault.pass, fault.reason) =
                goals_.options.only_accesses || goals_.options.only_the_verdict
                    ? std::pair("", "")
                    : blame(index);
            fault.culprit.directives =
                fault.pass == "apply_split" ? std::vector<std::string>{"split"} : fault.culprit.directives;
            fault.culprit =
                fault.pass == "storage_folding"
                    ? Culprit{fault.func, 0, {"fold_storage", "store_at"}}
                    : fault.culprit;
        }
        goals_.add(fault);
    }

    bool is_safe_before_folding(const std::string &func) {
        const Trace unfolded = run_on_terms(goals_.lowering.checked, goals_.unknowns);
        return std::ranges::all_of(
            quickly_decided(goals_, unfolded, [&](const Access &access) { return access.func == func; }),
            [](const Index &index) { return index.violated == Answer::unsat; });
    }

    // Whether it would lie inside if this held.
    bool is_safe_given(const Index &index, Cond premise) {
        return !premise.is_true() && !goals_.decider.is_closed(index.goal.path, premise) &&
               goals_.decider.find_violation(
                   {index.goal.path, implies(premise, index.goal.holds), index.goal.defined}) ==
                   Answer::unsat;
    }

    std::pair<const char *, const char *> blame(const Index &index) {
        const Access &access = *index.access;
        Cond all_defined = true;
        Cond all_believed = true;
        for (const TermId id : goals_.unknowns.behind(index.goal.holds.term())) {
            const Unknown &about = goals_.unknowns[id];
            all_defined = all_defined && (about.kind == Unknown::Kind::result ? about.is_defined : true);
        }
        for (const UserPromise &promise : goals_.trace.user_promises) {
            all_believed =
                all_believed &&
                (promise.func == access.func ? promise.limits.contains(promise.value.lanes.at(0)) : true);
        }
        const Cond is_meant = std::accumulate(
            goals_.demands.begin(), goals_.demands.end(), Cond(true), [&](Cond all, const Demand &demand) {
                return all && (demand.path == access.at.path ? demand.is_meant : true);
            });
        if (is_safe_given(index, access.promises)) {
            return {"apply_split", "a split's promise is false there, and its bounds were believed"};
        }
        if (is_safe_given(index, all_believed)) {
            return {"the promise", "an unsafe_promise_clamped is false there, and its bounds were believed"};
        }
        if (is_safe_given(index, all_defined)) {
            return {"the index", "a float does not fit, a shift is too long, or data overflows, and the "
                                 "bounds do not allow for it"};
        }
        if (access.has_storage() && goals_.trace.storages[access.storage].is_folded &&
            is_safe_before_folding(access.func)) {
            return {"storage_folding", "it lay inside until the storage was folded"};
        }
        if (goals_.unknowns.has(index.goal.holds.term(), Unknown::Kind::load) &&
            is_safe_given(index, is_meant)) {
            return {"clamp_unsafe_accesses", "the index is loaded from a Func, and has no clamp"};
        }
        return {access.buffer.empty() ? "allocation_bounds_inference" : "add_image_checks",
                "the region is too small; `check` without --pipeline looks for the rule that gave it"};
    }

    // No proof covers an overflow that comes of sizes and Params. But one at sizes that are in use is looked
    // for, in a second run whose accesses line up with those of the first. Only a stray access is believed.
    std::set<const Access *> refuted_by_wrapping() {
        constexpr int in_use = 1 << 17;
        const Trace wrapping = run_on_terms(goals_.lowering.folded, goals_.unknowns, {.wraps_up_to = in_use});
        const auto wraps = [&](Cond condition) {
            return std::ranges::any_of(goals_.unknowns.graph.reachable(condition.term()), [&](TermId id) {
                return wrapping.wrapped_terms.contains(id);
            });
        };
        std::set<const Access *> refuted;
        int tries_left = 3;
        for (size_t i = 0; i < wrapping.accesses.size() && !wrapping.wrapped_terms.empty(); i++) {
            const Access &access = wrapping.accesses[i];
            for (size_t dimension = 0; dimension < access.site.size() && !access.is_store; dimension++) {
                const Index index{&access, dimension, goal_of(access, dimension)};
                if (!wraps(access.site[dimension].lanes.at(0) < 0) || goals_.has_a_fault(access.func) ||
                    !told_.insert(subject_of(access)).second || tries_left-- <= 0) {
                    continue;
                }
                Suspicion suspicion = suspicion_of(index, {access.at.path, index.goal.holds});
                suspicion.fault.pass =
                    access.buffer.empty() ? "allocation_bounds_inference" : "add_image_checks";
                suspicion.fault.reason = "the index or the bounds of its region overflow";
                suspicion.sought = Sought::stray_access_alone;
                suspicion.is_exact = false;
                suspicion.most_size = in_use;
                if (const PipelineFault fault = goals_.judged(suspicion); fault.is_refuted) {
                    goals_.proof.faults.push_back(fault);
                    refuted.insert(&goals_.trace.accesses.at(i));
                }
            }
        }
        return refuted;
    }

    // Nor does a proof cover a float that is divided by a size or a Param of zero.
    void try_zero_divisors() {
        const Trace &trace = goals_.trace;
        for (const TermId divisor : trace.assumed_divisors) {
            const auto has_it = [&](const Value &index) {
                return std::ranges::any_of(goals_.unknowns.behind(index.lanes.at(0).term()), [&](TermId id) {
                    const Num &meaning = goals_.unknowns[id].meaning;
                    return !meaning.is_known() &&
                           std::ranges::binary_search(
                               goals_.unknowns.graph.reachable(meaning.term()), divisor);
                });
            };
            const auto access = std::ranges::find_if(trace.accesses, [&](const Access &one) {
                return std::ranges::any_of(one.site, has_it);
            });
            if (access == trace.accesses.end() || !goals_.proof.faults.empty()) {
                continue;
            }
            const PipelineFault fault = goals_.judged(
                {.fault = {.what = "each access of " + access->func +
                                   " lies inside, even if a float is divided by zero",
                           .func = access->func,
                           .pass = "the index",
                           .reason = "it divides by a size or a Param that can be zero, and the bounds do "
                                     "not allow for it",
                           .culprit = access->maker},
                 .goals = {{trace.storages.at(0).start.path,
                            goals_.unknowns.graph.number(divisor) != 0 || !goals_.has_extents_from(2)}},
                 .sought = Sought::stray_access_alone,
                 .is_exact = false,
                 .most_size = 64});
            if (fault.is_refuted) {
                goals_.proof.faults.push_back(fault);
            }
        }
    }

    Goals &goals_;
    std::set<std::string> told_;
    std::set<std::string> refuted_;
};

} // namespace

void prove_accesses(Goals &goals) {
    AccessProver(goals).prove();
}

} // namespace boundsmith
