#include "verifier/statements/decider.h"

#include "verifier/smt/query.h"
#include "verifier/statements/product_lemmas.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

bool Decider::is_within(Reach reach, const PathFact &premise) {
    constexpr size_t small = 16;
    if (!premise.is_check || reach == Reach::all) {
        return true;
    }
    const auto [entry, is_new] = reach_of_.try_emplace(premise.holds.term());
    if (is_new) {
        const TermGraph &graph = unknowns_.graph;
        const bool has_stride = std::ranges::any_of(unknowns_.in(entry->first), [&](TermId id) {
            return unknowns_[id].is_field("stride");
        });
        const bool is_product_of_sizes = mentions(graph, premise.holds, [&](const Term &term) {
            return term.op == Op::mul && graph[term.operands[0]].op == Op::variable &&
                   graph[term.operands[1]].op == Op::variable;
        });
        entry->second =
            has_stride || is_product_of_sizes ? Reach::all
            : graph.reachable(entry->first).size() <= small
                ? Reach::small_checks
                : Reach::linear_checks;
    }
    return entry->second <= reach;
}

Cond Decider::sliced(const PathGoal &goal, Reach reach) {
    const bool is_whole = reach == Reach::all;
    Cond failure = !goal.holds && (is_whole ? goal.defined : true);
    std::set<TermId> reached(unknowns_.in(failure.term()).begin(), unknowns_.in(failure.term()).end());
    std::vector<PathFact> rest = unknowns_.premises(goal.path);
    std::erase_if(rest, [&](const PathFact &premise) { return !is_within(reach, premise); });
    const auto is_taken = [&](const PathFact &premise) {
        const std::vector<TermId> &inside = unknowns_.in(premise.holds.term());
        if (!inside.empty() &&
            std::ranges::none_of(inside, [&](TermId id) { return reached.contains(id); })) {
            return false;
        }
        reached.insert(inside.begin(), inside.end());
        failure = failure && premise.holds && (is_whole ? premise.defined : true);
        return true;
    };
    while (std::erase_if(rest, is_taken) > 0) {
    }
    return failure && unknowns_.facts_about(failure, is_whole);
}

Cond Decider::violation(const PathGoal &goal) {
    return sliced(goal, Reach::all);
}

Cond Decider::whole_violation(const PathGoal &goal) {
    Cond failure = !goal.holds && goal.defined;
    for (const PathFact &premise : unknowns_.premises(goal.path)) {
        failure = failure && premise.holds && premise.defined;
    }
    return failure && unknowns_.facts_about(failure, true);
}

Cond Decider::has_sizes_up_to(int size, Cond condition, TermId but_for) {
    Cond is_small = true;
    for (const TermId id : unknowns_.in(condition.term())) {
        const Unknown &about = unknowns_[id];
        const bool is_size =
            about.is_field("min") || about.is_field("extent") ||
            (about.is_param() && (about.type.is_float() || about.type.bits >= 32));
        if (is_size && id != but_for) {
            is_small = is_small &&
                       Range{about.is_field("extent") ? 1 : -size, size}.contains(unknowns_.graph.number(id));
        }
    }
    return is_small;
}

std::vector<bool> Decider::prove_quickly(std::span<const PathGoal> goals, bool with_checks) {
    const Effort effort = effort_for(solver_.resources / 10, false);
    std::vector<std::string> queries;
    for (const PathGoal &goal : goals) {
        const Cond failure = sliced(goal, with_checks ? Reach::linear_checks : Reach::small_checks);
        queries.push_back(failure.is_false() ? "" : make_query(unknowns_.graph, failure, {}).text);
    }
    std::vector<Answer> answers(goals.size());
    in_parallel(goals.size(), jobs_, [&](size_t i) {
        answers[i] = queries[i].empty() ? Answer::unsat : solver_.cache.answer(queries[i], effort);
    });
    std::vector<bool> proved;
    proved.reserve(answers.size());
    for (const Answer answer : answers) {
        proved.push_back(answer == Answer::unsat);
    }
    return proved;
}

Answer Decider::can_hold(Cond condition) {
    TermGraph &graph = unknowns_.graph;
    const Answer answer = search(graph, condition, solver_.cache, solver_.resources, {}).answer;
    const bool rounds =
        answer == Answer::unsat &&
        mentions(graph, condition, [](const Term &term) { return is_rounding(term.op); });
    // That search ignores rounding, even where the program asks for it.
    for (const Detail detail : {Detail::linear, Detail::nonlinear}) {
        if (!rounds || solver_.cache.answer(make_query(graph, condition, {.detail = detail}).text,
                                            effort_for(solver_.resources, true)) == Answer::unsat) {
            return answer;
        }
    }
    return Answer::unknown;
}

Answer Decider::find_violation(const PathGoal &goal) {
    const Cond failure = violation(goal);
    const Cond lemmas = product_lemmas(unknowns_.graph, failure);
    if (!lemmas.is_true() &&
        solver_.cache.answer(make_query(unknowns_.graph, failure && lemmas, {}).text,
                             effort_for(solver_.resources, false)) == Answer::unsat) {
        return Answer::unsat;
    }
    const Answer answer = can_hold(failure);
    // A branch that is never taken has no bearing on the goal, and yet proves it.
    return answer != Answer::unsat && can_hold(whole_violation({goal.path, false})) == Answer::unsat
               ? Answer::unsat
               : answer;
}

std::optional<std::vector<Num>> Decider::values_in_a_model(Cond condition, std::span<const Num> wanted) {
    const auto name_of_wanted = [](size_t i) { return "#wanted " + std::to_string(i); };
    for (size_t i = 0; i < wanted.size(); i++) {
        condition =
            condition &&
            unknowns_.graph.variable(name_of_wanted(i), wanted[i].is_real(), TermGraph::widest) == wanted[i];
    }
    const Search found = search(unknowns_.graph, condition, solver_.cache, solver_.resources, {});
    if (found.answer != Answer::sat) {
        return std::nullopt;
    }
    std::vector<Num> values;
    values.reserve(wanted.size());
    for (size_t i = 0; i < wanted.size(); i++) {
        values.push_back(
            value_in(found.model, name_of_wanted(i), wanted[i].is_real() ? types::real : types::integer));
    }
    return values;
}

} // namespace boundsmith
