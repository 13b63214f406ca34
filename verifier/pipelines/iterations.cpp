#include "verifier/pipelines/iterations.h"

#include <cmath>
#include <numeric>

namespace boundsmith {
namespace {

class Paces {
public:
    Paces(Unknowns &unknowns, TermId variable) : unknowns_(unknowns), variable_(variable) {}

    Pace of(TermId id) {
        if (id <= variable_) {
            return {id == variable_ ? 1.0 : 0.0};
        }
        const auto found = known_.find(id);
        return found != known_.end() ? found->second : known_[id] = of_node(id);
    }

private:
    static Pace faster(const Pace &a, const Pace &b) { return std::abs(b.step) > std::abs(a.step) ? b : a; }

    double size_of(TermId id) const {
        constexpr double any_extent = 1000;
        const Term &term = unknowns_.graph[id];
        return term.op == Op::constant ? term.value.real() : any_extent;
    }

    // Of two loops that a fused one was split into, the outer must still come out ahead.
    static double at_least(double least, double step, double plain) {
        return step == 0 ? 0 : std::copysign(least + std::abs(plain) * 1e-6, step);
    }

    Pace of_node(TermId id) {
        const Term &term = unknowns_.graph[id];
        if (term.op == Op::variable) {
            Pace pace;
            for (const Num &operand :
                 unknowns_[id].kind == Unknown::Kind::result ? unknowns_[id].site : std::vector<Num>()) {
                pace = faster(pace, of(operand.term()));
            }
            return pace;
        }
        if (term.operands.empty()) {
            return {};
        }
        const Pace a = of(term.operands.front());
        const Pace b = of(term.operands.back());
        const double by = size_of(term.operands.back());
        switch (term.op) {
        case Op::add:
        case Op::sub:
            return {term.op == Op::add ? a.step + b.step : a.step - b.step, faster(a, b).stay};
        case Op::mul:
            return a.step != 0 ? Pace{a.step * by, a.stay}
                               : Pace{b.step * size_of(term.operands.front()), b.stay};
        case Op::div:
            return by == 0 ? Pace()
                           : Pace{at_least(std::max(1.0, std::abs(a.step / by)), a.step * by, a.step),
                                  a.stay * std::abs(by)};
        case Op::mod:
            return {at_least(std::min(std::abs(a.step), std::abs(by) - 1), a.step, a.step), a.stay};
        case Op::choose:
            return faster(faster(of(term.operands[1]), b), {std::min(std::abs(a.step), 1e-9)});
        default:
            return faster(a, b);
        }
    }

    Unknowns &unknowns_;
    TermId variable_;
    std::unordered_map<TermId, Pace> known_;
};

// Picks an iteration of each of a store's loops, from the one that moves its site furthest.
class StoreSearch {
public:
    StoreSearch(const Trace &trace, Unknowns &unknowns, const Access &store, std::span<const Num> point,
                Instance &during, bool is_earliest)
        : unknowns_(unknowns), store_(store), point_(point), during_(during),
          production_(trace.productions[store.production]), is_earliest_(is_earliest) {
        for (const size_t index : std::span(store.at.loops).subspan(production_.start.loops.size())) {
            Own &own = loops_.emplace_back(Own{&trace.loops[index], guarded_range(trace.loops[index])});
            for (size_t i = 0; i < point.size(); i++) {
                if (const Pace pace = pace_of(unknowns, store.point[i], own.loop->at); pace.step != 0) {
                    own.paces.emplace(i, pace);
                }
            }
        }
    }

    Cond pick_all() {
        Cond given = true;
        while (Own *own = next_loop()) {
            Instance outside = instance(nullptr, 0, false);
            const Range range{outside(own->range.lo), outside(own->range.hi)};
            if (own->paces.empty()) {
                own->picked = range.lo;
                continue;
            }
            const Pick pick(unknowns_, range, [&](const Num &at) { return passes(*own, at); }, is_earliest_);
            given = given && pick.facts();
            own->picked = pick.at();
        }
        return given;
    }

    Instance picked() { return instance(nullptr, 0, false); }

private:
    struct Own {
        const Loop *loop;
        Range range;
        // In each dimension that it moves.
        std::map<size_t, Pace> paces{};
        std::optional<Num> picked{};

        bool is_outpaced_by(const Own &other) const {
            return !other.picked && std::ranges::any_of(paces, [&](const auto &entry) {
                return other.paces.contains(entry.first) &&
                       std::abs(other.paces.at(entry.first).step) > std::abs(entry.second.step);
            });
        }
    };

    // A loop that starts early, or that Funcs share, has a guard that keeps the store to a part of it.
    Range guarded_range(const Loop &loop) {
        Range range{loop.first, loop.last};
        const TermGraph &graph = unknowns_.graph;
        for (const PathFact &fact : unknowns_.premises(store_.at.path, loop.outside)) {
            const bool is_negated = graph[fact.holds.term()].op == Op::negation;
            const Term test = graph[is_negated ? graph[fact.holds.term()].operands[0] : fact.holds.term()];
            for (size_t side = 0; test.op == Op::less && side < 2; side++) {
                const Num limit = graph.number(test.operands[1 - side]);
                if (test.operands[side] != loop.at.term() ||
                    std::ranges::any_of(unknowns_.behind(limit.term()), [&](TermId id) {
                        return id >= loop.first_own && unknowns_[id].kind != Unknown::Kind::symbol;
                    })) {
                    continue;
                }
                const int gap = is_negated ? 0 : 1;
                (side == 0) == is_negated
                    ? range.lo = max(range.lo, limit + gap)
                    : range.hi = min(range.hi, limit - gap);
            }
        }
        return range;
    }

    Own *next_loop() {
        Own *first = nullptr;
        for (Own &own : loops_) {
            if (!own.picked &&
                std::ranges::none_of(loops_, [&](const Own &other) { return own.is_outpaced_by(other); })) {
                return &own;
            }
            first = first == nullptr && !own.picked ? &own : first;
        }
        return first;
    }

    // The loops that are not yet picked are at the end that the search starts from, or with `is_far` the
    // other.
    Instance instance(const Own *tried, const Num &at, bool is_far) {
        Instance result(unknowns_, production_.first_own, &during_);
        for (const Own &own : loops_) {
            const bool is_last = is_earliest_ != (is_far && own.paces.size() == 1);
            result.bind(
                own.loop->at,
                &own == tried ? at
                : own.picked  ? *own.picked
                              : result(is_last ? own.range.hi : own.range.lo));
        }
        return result;
    }

    // That the iteration's tile is not past the point. A fused loop goes through rows, and then along one.
    Cond passes(const Own &own, const Num &at) {
        std::vector<std::pair<size_t, Pace>> dimensions(own.paces.begin(), own.paces.end());
        std::ranges::stable_sort(dimensions, {}, [](const auto &entry) { return entry.second.stay; });
        Instance near = instance(&own, at, false);
        Instance far = instance(&own, at, true);
        std::optional<Cond> result;
        for (const auto &[i, pace] : dimensions) {
            const auto is_before = [&](const Num &a, const Num &b) {
                return (pace.step > 0) != is_earliest_ ? a < b : b < a;
            };
            const Cond is_not_past = !is_before(point_[i], near(store_.point[i]));
            result =
                result ? is_not_past && (is_before(far(store_.point[i]), point_[i]) || *result) : is_not_past;
        }
        return result.value_or(true);
    }

    Unknowns &unknowns_;
    const Access &store_;
    std::span<const Num> point_;
    Instance &during_;
    const Production &production_;
    bool is_earliest_;
    std::vector<Own> loops_;
};

} // namespace

Pick::Pick(Unknowns &unknowns, const Range &range, Test test, bool is_earliest)
    : at_(unknowns.fresh({Unknown::Kind::choice, "", types::integer})), range_(range), test_(std::move(test)),
      is_earliest_(is_earliest) {}

Cond Pick::facts() const {
    const Cond is_found =
        range_.contains(at_) && (at_ == (is_earliest_ ? range_.hi : range_.lo) || test_(at_));
    return implies(range_.lo <= range_.hi, is_found) && fact_at(is_earliest_ ? at_ - 1 : at_ + 1);
}

Cond Pick::fact_at(const Num &iteration) const {
    return implies(
        range_.contains(iteration) && (is_earliest_ ? iteration < at_ : at_ < iteration), !test_(iteration));
}

Pace pace_of(Unknowns &unknowns, const Num &term, const Num &variable) {
    return Paces(unknowns, variable.term()).of(term.term());
}

size_t loops_around_both(const Position &a, const Position &b) {
    return static_cast<size_t>(std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin());
}

Cond precedes(const Trace &trace, Moment a, Moment b, size_t shared) {
    Cond result = a.position.order < b.position.order;
    for (size_t i = loops_around_both(a.position, b.position); i-- > shared;) {
        const Loop &loop = trace.loops[a.position.loops[i]];
        const Num ours = a.instance(loop.at);
        const Num theirs = b.instance(loop.at);
        result = (loop.is_ordered ? ours < theirs : false) || (ours == theirs && result);
    }
    return result;
}

Picked writes(const Trace &trace, Unknowns &unknowns, const Access &store, std::span<const Num> point,
              Instance &during, const Position *deadline, bool is_earliest) {
    const Production &production = trace.productions[store.production];
    StoreSearch search(trace, unknowns, store, point, during, is_earliest);
    const Cond given = search.pick_all();
    Instance then = search.picked();
    const Cond is_in_time =
        deadline == nullptr
            ? true
            : precedes(trace, {store.at, then}, {*deadline, during}, production.start.loops.size());
    // A check on the way that failed would have stopped the pipeline.
    return {given, then(unknowns.leads(production.start.path, store.at.path, false)) &&
                       are_equal(then(store.point), point) && is_in_time};
}

} // namespace boundsmith
