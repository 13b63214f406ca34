#include "verifier/pipelines/flat_proof.h"

#include "verifier/pipelines/layouts.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

class FlatProver {
public:
    explicit FlatProver(Goals &goals) : goals_(goals), layouts_(goals.unknowns) {
        BuffersByName buffers;
        for (const Access &access : goals.trace.accesses) {
            buffers[access.buffer] = {access.site.size(), !access.has_storage()};
        }
        for (const UserPromise &promise : goals.trace.user_promises) {
            promised_inputs_.insert(promise.inputs.begin(), promise.inputs.end());
        }
        accesses_ = run_flat(goals.lowering.flat, goals.unknowns, buffers, checks_left_to_the_caller(),
                             {.externs_can_enlarge = goals.options.externs_can_enlarge});
        proved_.resize(accesses_.size());
        for (FlatAccess &access : accesses_) {
            // An allocation lists its extents in the order of the Func's arguments.
            const auto storage =
                std::ranges::find(goals.trace.storages, func_of(access.buffer), &Storage::func);
            const std::vector<Num> extents = access.extents;
            for (size_t i = 0; storage != goals.trace.storages.end() &&
                               storage->order.size() <= extents.size() && i < storage->order.size();
                 i++) {
                access.extents[i] = extents[storage->order[i]];
            }
        }
    }

    void prove() {
        for (const Guess guess : {Guess::plain, Guess::one_off, Guess::own_strides}) {
            try_quickly(guess);
        }
        GoalCount &count = goals_.proof.count(Topic::flat);
        count.goals = accesses_.size();
        for (size_t i = 0; i < accesses_.size(); i++) {
            if (proved_[i] || prove_or_report(accesses_[i])) {
                count.proved++;
            }
        }
    }

private:
    PathId checks_left_to_the_caller() {
        PathId path = 0;
        for (const Check &check : goals_.trace.checks) {
            if (goals_.lowering.target.has_feature(Halide::Target::NoAsserts) && check.passed != 0) {
                // What lies on the way to the first stage holds at every access.
                const Cond is_reached =
                    goals_.unknowns.leads(goals_.trace.storages.at(0).start.path, check.path, true);
                path = goals_.unknowns.extended(
                    path, {.holds = implies(is_reached, check.holds),
                           .is_check = true,
                           .limits_a_size = goals_.unknowns.last_fact(check.passed).limits_a_size});
            }
        }
        return path;
    }

    void try_quickly(Guess guess) {
        std::vector<PathGoal> tries;
        std::vector<std::string> groups;
        for (size_t i = 0; i < accesses_.size(); i++) {
            const FlatAccess &access = accesses_[i];
            tries.push_back({access.path, proved_[i] || must_stop() ? Cond(static_cast<bool>(proved_[i]))
                                                                    : layouts_.is_inside(access, guess)});
            groups.push_back(access.buffer);
        }
        proved_ = goals_.prove_quickly(tries, groups);
    }

    // What is known of those is in terms of coordinates, which are gone.
    bool rests_on_values(const FlatAccess &access) {
        const Cond all = access.index.lanes.at(0) < 0 && goals_.unknowns.leads(0, access.path, false);
        return std::ranges::any_of(goals_.unknowns.behind(all.term()), [&](TermId id) {
            const Unknown &about = goals_.unknowns[id];
            return about.kind == Unknown::Kind::load ||
                   (about.kind == Unknown::Kind::input && promised_inputs_.contains(about.name));
        });
    }

    // The elements of a tuple have a buffer each.
    std::string func_of(const std::string &buffer) const {
        const auto found = std::ranges::find(goals_.trace.accesses, buffer, &Access::func);
        return found != goals_.trace.accesses.end() ? buffer : buffer.substr(0, buffer.rfind('.'));
    }

    bool prove_or_report(const FlatAccess &access) {
        if (rests_on_values(access)) {
            goals_.proof.assumptions.emplace(assumptions::later_passes.name);
            return false;
        }
        const std::string func = func_of(access.buffer);
        if (must_stop() || goals_.has_a_fault(func)) {
            return false;
        }
        const Num &index = access.index.lanes.at(0);
        const Limits addresses = addresses_of(access);
        const Cond is_in_memory =
            access.strides.empty() ? access.is_allocated && addresses.contains(index) : false;
        PathGoal goal{
            access.path, layouts_.is_inside(access, Guess::one_off) || is_in_memory, access.index.defined};
        if (goals_.decide(goal) == Answer::unsat) {
            return true;
        }
        goals_.report(
            {.fault = {.what = fmt::format("each {} {} lies inside its memory in the last statement",
                                           access.is_store ? "store to" : "load of", access.buffer),
                       .func = func,
                       .pass = "a pass after storage_folding",
                       .reason = "it lay inside in each dimension until then",
                       .culprit = {func, 0, {"hoist_storage"}}},
             .goals = {goal, {goal.path, goal.holds || !goals_.has_extents_from(7), goal.defined}},
             .sought = Sought::stray_access,
             .is_exact = access.strides.empty(),
             .wanted = access.strides.empty() ? std::vector{addresses.lo, addresses.hi, index}
                                              : std::vector<Num>()});
        return false;
    }

    Goals &goals_;
    Layouts layouts_;
    std::set<std::string> promised_inputs_;
    std::vector<FlatAccess> accesses_;
    std::vector<bool> proved_;
};

} // namespace

void prove_flat_accesses(Goals &goals) {
    FlatProver(goals).prove();
}

} // namespace boundsmith
