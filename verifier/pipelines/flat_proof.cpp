#include "verifier/pipelines/flat_proof.h"

#include "verifier/pipelines/polynomial.h"
#include "verifier/statements/flat_run.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

struct Axis {
    Polynomial extent;
    Polynomial stride;
};

// That an index is a sum of coordinates, each inside its dimension, times their strides.
class Layouts {
public:
    explicit Layouts(Unknowns &unknowns) : unknowns_(unknowns), polynomials_(unknowns.graph) {}

    // A coordinate that has its extent in it, as a shifted tile's does, comes out of the division one off.
    Cond is_inside(const FlatAccess &access, bool may_be_one_off) {
        Cond holds = access.is_allocated;
        std::vector<Axis> axes = axes_of(access, holds);
        Limits span{0, access.padding};
        std::erase_if(axes, [&](const Axis &axis) {
            if (axis.stride.is_constant()) {
                const Num reach = ((axis.extent - Polynomial(1)) * axis.stride).value(unknowns_.graph);
                Num &end = (axis.stride.value(unknowns_.graph) < 0).is_true() ? span.lo : span.hi;
                end = end + reach;
                holds = holds && axis.extent.value(unknowns_.graph) > 0;
            }
            return axis.stride.is_constant();
        });
        return holds &&
               decomposes(polynomials_.of(access.index.lanes.at(0).term()), axes, span, may_be_one_off);
    }

    // The same for a dense buffer, but with products, and exact.
    static Limits addresses_of(const FlatAccess &access) {
        Num elements = 1;
        for (const Num &extent : access.extents) {
            elements = elements * extent;
        }
        return {0, elements - 1 + access.padding};
    }

private:
    // Constraints and specializations put another term in place of a field. These are facts on the path.
    const std::map<TermId, TermId> &equalities_on(PathId path) {
        const auto [entry, is_new] = equalities_.try_emplace(path);
        if (!is_new || path == 0) {
            return entry->second;
        }
        entry->second = equalities_on(unknowns_.before(path));
        for (std::vector parts{unknowns_.last_fact(path).holds.term()}; !parts.empty();) {
            const Term &term = unknowns_.graph[parts.back()];
            parts.pop_back();
            if (term.op == Op::both) {
                parts.insert(parts.end(), term.operands.begin(), term.operands.end());
            }
            for (size_t i = 0; term.op == Op::equal && i < 2; i++) {
                if (unknowns_.graph[term.operands[i]].op == Op::variable) {
                    entry->second[term.operands[i]] = term.operands[1 - i];
                    break;
                }
            }
        }
        return entry->second;
    }

    std::vector<Axis> axes_of(const FlatAccess &access, Cond &holds) {
        const auto pinned = [&](const Num &field) {
            const auto &equalities = equalities_on(access.path);
            TermId term = field.term();
            for (int steps = 0; steps < 2 && equalities.contains(term); steps++) {
                term = equalities.at(term);
            }

            return polynomials_.of(term);
        };
        std::vector<Axis> axes;
        Polynomial dense(1);
        for (size_t i = 0; i < access.extents.size(); i++) {
            const Axis axis{
                pinned(access.extents[i]), access.strides.empty() ? dense : pinned(access.strides[i])};
            dense = axis.stride * axis.extent;
            // Halide multiplies a constant extent out.
            if (!axes.empty() && axes.back().extent.is_constant() &&
                axes.back().stride * axes.back().extent == axis.stride) {
                holds = holds && axes.back().extent.value(unknowns_.graph) > 0;
                axes.back().extent = axes.back().extent * axis.extent;
            } else {
                axes.push_back(axis);
            }
        }
        return axes;
    }

    Cond
    decomposes(const Polynomial &index, std::span<const Axis> axes, const Limits &span, bool may_be_one_off) {
        if (axes.empty()) {
            return span.contains(index.value(unknowns_.graph));
        }
        const Axis &axis = axes.back();
        const auto [coordinate, rest] = index.divided_by(axis.stride);
        Cond any = false;
        for (const int off : may_be_one_off ? std::vector{0, -1, 1} : std::vector{0}) {
            const Num at = (coordinate + Polynomial(off)).value(unknowns_.graph);
            any = any || (at >= 0 && at < axis.extent.value(unknowns_.graph) &&
                          decomposes(rest - axis.stride * Polynomial(off), axes.first(axes.size() - 1), span,
                                     may_be_one_off));
        }
        return any;
    }

    Unknowns &unknowns_;
    Polynomials polynomials_;
    std::map<PathId, std::map<TermId, TermId>> equalities_;
};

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
        accesses_ = run_flat(goals.lowering.flat, goals.unknowns, buffers, checks_left_to_the_caller());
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
        try_quickly(false);
        try_quickly(true);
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
                path = goals_.unknowns.extended(path, {implies(is_reached, check.holds), true, true});
            }
        }
        return path;
    }

    void try_quickly(bool may_be_one_off) {
        std::vector<PathGoal> tries;
        std::vector<std::string> groups;
        for (size_t i = 0; i < accesses_.size(); i++) {
            const FlatAccess &access = accesses_[i];
            tries.push_back({access.path, proved_[i] ? true : layouts_.is_inside(access, may_be_one_off)});
            groups.push_back(access.buffer);
        }
        // The first try is often one off, so it gets no second chance.
        proved_ = may_be_one_off ? goals_.prove_quickly(tries, groups) : goals_.prove_together(tries, groups);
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
        if (std::ranges::count(goals_.proof.faults, func, &PipelineFault::func) > 0) {
            return false;
        }
        const Num &index = access.index.lanes.at(0);
        const Limits addresses = Layouts::addresses_of(access);
        const Cond is_in_memory =
            access.strides.empty() ? access.is_allocated && addresses.contains(index) : false;
        PathGoal goal{access.path, layouts_.is_inside(access, true) || is_in_memory, access.index.defined};
        if (goals_.decide(goal) == Answer::unsat) {
            return true;
        }
        goals_.report(
            {.fault = {.what = fmt::format("each {} {} lies inside its memory in the last statement",
                                           access.is_store ? "store to" : "load of", access.buffer),
                       .func = func,
                       .pass = "a pass after storage_folding",
                       .reason = "it lay inside in each dimension until then"},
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
