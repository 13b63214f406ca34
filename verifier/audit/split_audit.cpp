#include "verifier/audit/split_audit.h"

#include "verifier/smt/product_lemmas.h"
#include "verifier/smt/query.h"
#include "verifier/statements/pipeline_witness.h"

namespace boundsmith {
namespace {

constexpr int largest_factor_tried = 64;

// Conditions that all hold just where this one does.
std::vector<Cond> parts_of(const TermGraph &graph, Cond whole) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the graph grows below.
    const Term term = graph[whole.term()];
    if (term.op != Op::both && term.op != Op::either) {
        return {whole};
    }
    std::vector<Cond> first = parts_of(graph, Cond::from_term(term.operands[0]));
    const std::vector<Cond> second = parts_of(graph, Cond::from_term(term.operands[1]));
    if (term.op == Op::both) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }
    std::vector<Cond> parts;
    for (const Cond a : first) {
        for (const Cond b : second) {
            parts.push_back(a || b);
        }
    }
    return parts;
}

// On the hardest claims, whether Z3 succeeds is a matter of luck.
bool is_proved_on_another_try(TermGraph &graph, Cond failure, Solver solver) {
    const std::string query = make_query(graph, failure && product_lemmas(graph, failure), {}).text;
    return std::ranges::any_of(std::array{0U, 1U, 2U}, [&](unsigned seed) {
        Effort effort = effort_for(solver.resources, false);
        effort.seed = seed;
        effort.older_arithmetic = seed != 1;
        return solver.cache.answer(query, effort) == Answer::unsat;
    });
}

// Nothing if the property is not asked of this nest.
std::optional<Search>
decide_claim(SplitProperty property, const LoopNest &nest, const Model &pinned, Solver solver) {
    Unknowns unknowns;
    const std::optional<SplitClaim> claim = split_claim(property, nest, pinned, unknowns);
    if (!claim) {
        return std::nullopt;
    }
    Decider decider(unknowns, solver, 1);
    const Answer answer = decider.find_violation(claim->goal);
    if (answer == Answer::unknown && property == SplitProperty::stays_near &&
        std::ranges::all_of(parts_of(unknowns.graph, claim->goal.holds), [&](Cond part) {
            return decider.find_violation({claim->goal.path, part}) == Answer::unsat;
        })) {
        return Search{Answer::unsat, {}};
    }
    if (answer == Answer::unknown &&
        is_proved_on_another_try(unknowns.graph, decider.violation(claim->goal), solver)) {
        return Search{Answer::unsat, {}};
    }
    const std::optional<PipelineWitness> witness =
        answer == Answer::sat ? find_pipeline_witness(unknowns, decider, claim->goal, {}) : std::nullopt;
    if (!witness) {
        return Search{answer == Answer::unsat ? answer : Answer::unknown, {}};
    }
    // The guess may be all that is wrong.
    if (claim->if_none_visits) {
        Cond is_visited = decider.violation(*claim->if_none_visits);
        for (const auto &[name, value] : witness->symbols) {
            is_visited =
                is_visited && unknowns.named(name, {Unknown::Kind::symbol, name, types::int32}) == value;
        }
        if (decider.can_hold(is_visited) != Answer::unsat) {
            return Search();
        }
    }
    Search found{Answer::sat, pinned};
    for (const auto &[name, value] : witness->symbols) {
        found.model[name.ends_with(".0") ? name.substr(0, name.size() - 2) : name] = value;
    }
    return found;
}

// Tries each value of the factors in `pinning`, and stops at the first that is not proved.
Search decide_each(SplitProperty property, const LoopNest &nest, std::span<const char *const> pinning,
                   Model pinned, Solver solver) {
    if (pinning.empty()) {
        return decide_claim(property, nest, pinned, solver).value_or(Search());
    }
    Search found{Answer::unsat, {}};
    for (int factor = 1; factor <= largest_factor_tried && found.answer == Answer::unsat; factor++) {
        pinned[pinning.front()] = factor;
        found = decide_each(property, nest, pinning.subspan(1), pinned, solver);
    }
    return found;
}

std::optional<SplitRow> audit_property(const SplitSchedule &schedule, SplitProperty property, Solver solver) {
    const bool is_update = property == SplitProperty::visits_once;
    const std::optional<LoopNest> nest = loop_nest(
        schedule, is_update, {Halide::Param<int>(factor_names[0]), Halide::Param<int>(factor_names[1])});
    std::optional<Search> found = nest ? decide_claim(property, *nest, {}, solver) : std::nullopt;
    if (!nest || !found) {
        return std::nullopt;
    }
    std::string factors = "all";
    const std::span<const char *const> names(factor_names.data(), schedule.factors);
    for (const auto &[pinning, covered] :
         {std::pair(names.first(std::min<size_t>(names.size(), 1)), "the first from 1 to 64"),
          {names.last(names.size() / 2), "the second from 1 to 64"},
          {names.last(names.size() / 2 * 2), "1 to 64"}}) {
        if (found->answer == Answer::unknown && !pinning.empty()) {
            found = decide_each(property, *nest, pinning, {}, solver);
            factors = names.size() == 1 ? "1 to 64" : covered;
        }
    }
    // Halide has paths of its own for a factor of one, and for one that is seen to divide the extent.
    for (const auto &[first, second] : {std::pair(1, 1), {8, 4}}) {
        const std::optional<LoopNest> constant =
            found->answer == Answer::unsat && !names.empty()
                ? loop_nest(schedule, is_update, {first, second})
                : std::nullopt;
        if (constant) {
            found = decide_claim(
                        property, *constant, {{factor_names[0], first}, {factor_names[1], second}}, solver)
                        .value_or(*found);
        }
    }
    for (size_t i = schedule.factors; i < factor_names.size(); i++) {
        found->model.erase(factor_names.at(i));
    }
    return SplitRow{
        schedule.name, property, found->answer, found->answer == Answer::unsat ? factors : "", found->model};
}

} // namespace

std::vector<SplitRow> audit_splits(
    const std::vector<SplitSchedule> &schedules, Solver solver, unsigned jobs, const Progress &progress) {
    constexpr size_t properties = split_property_names.size();
    std::vector<std::optional<SplitRow>> rows(schedules.size() * properties);
    std::atomic<size_t> done = 0;
    in_parallel(rows.size(), jobs, [&](size_t i) {
        rows[i] =
            audit_property(schedules[i / properties], static_cast<SplitProperty>(i % properties), solver);
        progress(++done, rows.size());
    });
    std::vector<SplitRow> asked;
    for (std::optional<SplitRow> &row : rows) {
        if (row) {
            asked.push_back(std::move(*row));
        }
    }
    return asked;
}

} // namespace boundsmith
