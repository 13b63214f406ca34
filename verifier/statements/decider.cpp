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
        const bool is_product_of_sizes = mentions(graph, premise.holds, [&](const Term &term) {
            return term.op == Op::mul && graph[term.operands[0]].op == Op::variable &&
                   graph[term.operands[1]].op == Op::variable;
        });
        entry->second =
            is_product_of_sizes ? Reach::all
            : graph.reachable(entry->first).size() <= small
                ? Reach::small_checks
                : Reach::linear_checks;
    }
    return entry->second <= reach;
}

Cond Decider::sliced(const PathGoal &goal, Reach reach) {
    const bool is_whole = reach >= Reach::meanings;
    const auto unknowns_of = [&](Cond condition) {
        return is_whole ? unknowns_.behind(condition.term()) : unknowns_.in(condition.term());
    };
    Cond failure = !goal.holds && (is_whole ? goal.defined : true);
    if (failure.is_false()) {
        return failure;
    }
    std::set<TermId> reached;
    std::ranges::copy(unknowns_of(failure), std::inserter(reached, reached.end()));
    std::vector<PathFact> rest = unknowns_.premises(goal.path);
    std::erase_if(rest, [&](const PathFact &premise) { return !is_within(reach, premise); });
    const auto is_taken = [&](const PathFact &premise) {
        const std::vector<TermId> inside = unknowns_of(premise.holds);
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

Cond Decider::whole_violation(const PathGoal &goal, Reach reach) {
    Cond failure = !goal.holds && goal.defined;
    for (const PathFact &premise : unknowns_.premises(goal.path)) {
        failure = failure && (is_within(reach, premise) ? premise.holds && premise.defined : true);
    }
    return failure && unknowns_.facts_about(failure, true);
}

Cond Decider::has_sizes_up_to(int size, Cond condition, TermId but_for) {
    Cond is_small = true;
    for (const TermId id : unknowns_.behind(condition.term())) {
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

void Decider::note_a_proof_of(Cond failure) {
    for (const TermId id : unknowns_.graph.reachable(failure.term())) {
        used_.insert(unknowns_.graph[id].op);
        has_used_floats_ = has_used_floats_ || unknowns_.graph[id].sort == Sort::real;
    }
}

std::vector<bool> Decider::prove_quickly(std::span<const PathGoal> goals, Reach reach) {
    const bool is_brief = reach < Reach::meanings;
    Effort effort = effort_for(solver_.resources / (is_brief ? 10 : 4), false);
    effort.shares_a_solver = is_brief;
    std::vector<Cond> failures;
    std::vector<std::string> queries;
    for (const PathGoal &goal : goals) {
        Cond failure = sliced(goal, reach);
        failure =
            failure &&
            (reach != Reach::meanings
                 ? true
                 : product_lemmas(unknowns_.graph, failure) && order_lemmas(unknowns_.graph, failure));
        failures.push_back(failure);
        queries.push_back(failure.is_false() ? "" : make_query(unknowns_.graph, failure, {}).text);
    }
    std::vector<Answer> answers(goals.size());
    in_parallel(goals.size(), jobs_, [&](size_t i) {
        answers[i] =
            queries[i].empty() ? Answer::unsat
            : is_too_long(queries[i], solver_.resources)
                ? Answer::unknown
                : solver_.cache.answer(queries[i], effort);
    });
    std::vector<bool> proved;
    for (size_t i = 0; i < goals.size(); i++) {
        proved.push_back(answers[i] == Answer::unsat);
        note_a_proof_of(proved.back() ? failures[i] : false);
    }
    return proved;
}

bool Decider::is_closed(PathId path, Cond given) {
    Cond is_taken = given && unknowns_.leads(0, path, true);
    is_taken = is_taken && unknowns_.facts_about(is_taken, true);
    return is_taken.is_false() ||
           solver_.cache.answer(make_query(unknowns_.graph, is_taken, {}).text,
                                effort_for(solver_.resources / 4, false)) == Answer::unsat;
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

Answer Decider::find_violation(const PathGoal &goal, Reach reach) {
    const Cond failure = sliced(goal, reach);
    const Cond lemmas = product_lemmas(unknowns_.graph, failure) && order_lemmas(unknowns_.graph, failure);
    const std::string with_lemmas =
        lemmas.is_true() ? "" : make_query(unknowns_.graph, failure && lemmas, {}).text;
    const bool is_linear_enough =
        !with_lemmas.empty() && !is_too_long(with_lemmas, solver_.resources) &&
        solver_.cache.answer(with_lemmas, effort_for(solver_.resources, false)) == Answer::unsat;
    const Answer answer = is_linear_enough ? Answer::unsat : can_hold(failure);
    note_a_proof_of(answer == Answer::unsat ? failure : false);
    // A branch that is never taken has no bearing on the goal, and yet proves it.
    return answer != Answer::unsat && is_closed(goal.path, true) ? Answer::unsat : answer;
}

std::pair<Answer, std::vector<Num>>
Decider::values_in_a_model(Cond condition, std::span<const Num> wanted, bool may_be_false) {
    const auto name_of_wanted = [](size_t i) { return "#wanted " + std::to_string(i); };
    for (size_t i = 0; i < wanted.size(); i++) {
        condition =
            condition &&
            unknowns_.graph.variable(name_of_wanted(i), wanted[i].is_real(), TermGraph::widest) == wanted[i];
    }
    Search found = search(unknowns_.graph, condition, solver_.cache, solver_.resources / 4, {});
    if (found.answer == Answer::unknown && may_be_false) {
        found = search(unknowns_.graph, condition, solver_.cache, solver_.resources / 4,
                       [](const Model & /*any*/) { return true; });
    }
    if (found.answer != Answer::sat) {
        return {found.answer, {}};
    }
    std::vector<Num> values;
    values.reserve(wanted.size());
    for (size_t i = 0; i < wanted.size(); i++) {
        values.push_back(
            value_in(found.model, name_of_wanted(i), wanted[i].is_real() ? types::real : types::integer));
    }
    return {Answer::sat, values};
}

} // namespace boundsmith
