#include "verifier/pipelines/demands.h"

#include <ranges>

namespace boundsmith {
namespace {

// For each load behind some terms, where they depend on it.
class Dependence {
public:
    explicit Dependence(Unknowns &unknowns) : unknowns_(unknowns) {}

    void add(TermId term, Cond where = true) {
        if (loads(term)) {
            const auto [entry, is_new] = waiting_.try_emplace(term, where);
            entry->second = entry->second || where;
        }
    }

    // A term is younger than its operands, so each is reached once, after all that use it.
    std::vector<std::pair<TermId, Cond>> loads() && {
        std::vector<std::pair<TermId, Cond>> found;
        while (!waiting_.empty()) {
            const auto [id, where] = *waiting_.rbegin();
            waiting_.erase(id);
            const Term term = unknowns_.graph[id];
            if (term.op != Op::variable) {
                add_operands(term, where);
                continue;
            }
            if (unknowns_[id].kind == Unknown::Kind::load) {
                found.emplace_back(id, where);
            }
            for (const Num &operand : unknowns_[id].site) {
                add(operand.term(), where);
            }
        }
        return found;
    }

private:
    bool loads(TermId term) { return unknowns_.has(term, Unknown::Kind::load); }

    // Where this operand leaves the result open to the other.
    Cond lets_through(const Term &term, TermId operand) const {
        if (term.op == Op::both || term.op == Op::either) {
            return term.op == Op::both ? Cond::from_term(operand) : !Cond::from_term(operand);
        }
        const bool masks = (term.op == Op::mul || term.op == Op::bit_and) && term.sort == Sort::integer;
        return masks ? unknowns_.graph.number(operand) != 0 : true;
    }

    // Two operands must not excuse each other.
    void add_operands(const Term &term, Cond where) {
        const std::vector<TermId> &operands = term.operands;
        if (term.op == Op::choose) {
            add(operands[0], where);
            add(operands[1], where && Cond::from_term(operands[0]));
            add(operands[2], where && !Cond::from_term(operands[0]));
        } else if (operands.size() == 2 &&
                   (term.sort == Sort::boolean || loads(operands[0]) != loads(operands[1]))) {
            const size_t first = loads(operands[1]) ? 0 : 1;
            add(operands[first], where);
            add(operands[1 - first], where && lets_through(term, operands[first]));
        } else {
            std::ranges::for_each(operands, [&](TermId operand) { add(operand, where); });
        }
    }

    Unknowns &unknowns_;
    std::map<TermId, Cond> waiting_;
};

// A condition on a store matters whichever way it goes. So it gets a path with no later one that loads.
std::vector<std::pair<PathId, Cond>> controls_of(const Access &store, PathId start, Unknowns &unknowns) {
    std::vector<std::pair<PathId, Cond>> controls;
    Cond later = true;
    for (PathId path = store.at.path; path > start; path = unknowns.before(path)) {
        const Cond fact = unknowns.last_fact(path).holds;
        if (unknowns.has(fact.term(), Unknown::Kind::load)) {
            controls.emplace_back(unknowns.extended(unknowns.before(path), {later}), fact);
        } else {
            later = later && fact;
        }
    }
    return controls;
}

} // namespace

const Area &meant_after(const Production &production, size_t stage) {
    return production.meant.at(std::min(stage, production.meant.size() - 1));
}

std::vector<Demand> demands_of(const Trace &trace, Unknowns &unknowns) {
    std::unordered_map<TermId, const Access *> loads;
    for (const Access &access : trace.accesses) {
        if (!access.is_store && access.has_storage()) {
            loads.emplace(access.value.term(), &access);
        }
    }
    std::vector<Demand> demands;
    for (const Production &production : trace.productions) {
        for (const size_t index : production.stores) {
            const Access &store = trace.accesses[index];
            const Cond is_meant = contains(meant_after(production, store.stage), store.point);
            const auto demand = [&](Dependence dependence, PathId path) {
                for (const auto &[id, where] : std::move(dependence).loads()) {
                    demands.push_back(
                        {&store, loads.contains(id) ? loads.at(id) : nullptr, path, is_meant, where});
                }
            };
            Dependence own(unknowns);
            own.add(store.value.term());
            std::ranges::for_each(store.site, [&](const Value &at) { own.add(at.lanes.at(0).term()); });
            demand(std::move(own), store.at.path);
            for (const auto &[path, condition] : controls_of(store, production.start.path, unknowns)) {
                Dependence control(unknowns);
                control.add(condition.term());
                demand(std::move(control), path);
            }
        }
    }
    return demands;
}

} // namespace boundsmith
