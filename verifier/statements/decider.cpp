#include "verifier/statements/decider.h"

#include "verifier/smt/query.h"
#include "verifier/support/budget.h"
#include "verifier/support/parallel.h"

namespace boundsmith {
namespace {

bool is_real(const Term &term) {
    return term.sort == Sort::real;
}

// What the goal supposes becomes a premise, and so is stated only as it is needed.
Inquiry against(const TermGraph &graph, TermId holds, Inquiry given) {
    for (; graph[holds].op == Op::either; holds = graph[holds].operands[1]) {
        given.premises = given.premises && !Cond::from_term(graph[holds].operands[0]);
    }
    given.core = !Cond::from_term(holds);
    return given;
}

// One for each thing that the goal says, from the smallest.
std::vector<Inquiry> parts_of(const TermGraph &graph, const Inquiry &inquiry) {
    const std::vector<TermId> conjuncts = conjuncts_of(graph, !inquiry.core);
    if (conjuncts.size() < 2) {
        return {inquiry};
    }
    std::vector<Inquiry> parts;
    for (const TermId conjunct : conjuncts) {
        std::ranges::copy(parts_of(graph, against(graph, conjunct, inquiry)), std::back_inserter(parts));
    }
    std::ranges::stable_sort(parts, {}, [&](const Inquiry &part) {
        return graph.reachable(part.core.term()).size();
    });
    return parts;
}

} // namespace

bool Decider::is_within(Reach reach, const PathFact &premise) {
    return reach == Reach::all || !premise.limits_a_size;
}

Inquiry Decider::sliced(const PathGoal &goal, Reach reach) {
    const bool is_whole = reach >= Reach::meanings;
    const auto unknowns_of = [&](Cond condition) {
        return is_whole ? unknowns_.behind(condition.term()) : unknowns_.in(condition.term());
    };
    if (goal.holds.is_true() || must_stop()) {
        return {!goal.holds};
    }
    Cond premises = true;
    Cond defined = is_whole ? goal.defined : true;
    std::set<TermId> reached;
    std::ranges::copy(unknowns_of(!goal.holds && defined), std::inserter(reached, reached.end()));
    std::vector<PathFact> rest = unknowns_.premises(goal.path);
    // A field that is constrained may be missing from a goal about its buffer.
    std::set<TermId> spoken_of = reached;
    for (const PathFact &premise : rest) {
        if (const Term &term = unknowns_.graph[premise.holds.term()];
            term.op == Op::equal && unknowns_.graph[term.operands[1]].op == Op::constant) {
            spoken_of.insert(term.operands[0]);
        }
    }
    const auto is_far = [&](const PathFact &premise) {
        return reach <= Reach::meanings && premise.subject != no_term &&
               (premise.subject == true_term ||
                !std::ranges::includes(spoken_of, unknowns_.in(premise.subject)));
    };
    std::erase_if(rest, [&](const PathFact &premise) {
        return !is_within(reach, premise) || is_far(premise);
    });
    const auto is_taken = [&](const PathFact &premise) {
        const std::vector<TermId> inside = unknowns_of(premise.holds);
        if (!inside.empty() &&
            std::ranges::none_of(inside, [&](TermId id) { return reached.contains(id); })) {
            return false;
        }
        reached.insert(inside.begin(), inside.end());
        premises = premises && premise.holds;
        defined = defined && (is_whole ? premise.defined : true);
        return true;
    };
    while (std::erase_if(rest, is_taken) > 0) {
    }
    premises = premises && unknowns_.facts_about(!goal.holds && premises && defined, is_whole);
    return against(unknowns_.graph, goal.holds.term(), {.premises = premises, .asides = defined});
}

// Z3 has two solvers for linear arithmetic, and each is at times far the quicker.
Refined Decider::asked(const Inquiry &inquiry, unsigned resources, bool is_brief) const {
    Effort older = effort_for(resources, false);
    older.older_arithmetic = true;
    // It counts more steps for the same work.
    older.resources *= 4;
    // It can also search without end for the whole numbers among reals.
    const bool has_reals =
        mentions(unknowns_.graph, inquiry.core, is_real) ||
        mentions(unknowns_.graph, inquiry.premises, is_real);
    const Effort newer = effort_for(resources, false);
    const Refined first = refine(unknowns_.graph, inquiry, solver_.cache, has_reals ? newer : older);
    return first.answer != Answer::unknown || is_brief
               ? first
               : refine(unknowns_.graph, inquiry, solver_.cache, has_reals ? older : newer);
}

Cond Decider::violation(const PathGoal &goal) {
    return sliced(goal, Reach::all).whole();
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
    std::vector<Inquiry> inquiries;
    std::ranges::transform(goals, std::back_inserter(inquiries), [&](const PathGoal &goal) {
        return sliced(goal, reach);
    });
    std::vector<Answer> answers(goals.size());
    in_parallel(goals.size(), jobs_, [&](size_t i) {
        answers[i] = asked(inquiries[i], solver_.resources / 25, true).answer;
    });
    std::vector<std::vector<Inquiry>> parts(goals.size());
    for (size_t i = 0; i < goals.size(); i++) {
        parts[i] = answers[i] == Answer::unknown ? parts_of(unknowns_.graph, inquiries[i]) : parts[i];
    }
    in_parallel(goals.size(), jobs_, [&](size_t i) {
        const auto is_proved = [&](const Inquiry &part) {
            return asked(part, solver_.resources / 4).answer == Answer::unsat;
        };
        answers[i] =
            !parts[i].empty() && std::ranges::all_of(parts[i], is_proved) ? Answer::unsat : answers[i];
    });
    std::vector<bool> proved;
    for (size_t i = 0; i < goals.size(); i++) {
        proved.push_back(answers[i] == Answer::unsat);
        note_a_proof_of(proved.back() ? inquiries[i].whole() : false);
    }
    return proved;
}

bool Decider::is_closed(PathId path, Cond given, Reach reach) {
    Cond is_taken = given;
    for (const PathFact &premise : unknowns_.premises(path)) {
        const bool is_left_out =
            !is_within(reach, premise) || (reach < Reach::far_checks && premise.subject != no_term);
        is_taken = is_taken && (is_left_out ? true : premise.holds);
    }
    is_taken = is_taken && unknowns_.facts_about(is_taken, reach >= Reach::meanings);
    return refine(unknowns_.graph, {.premises = is_taken, .depth = Inquiry::Depth::glance}, solver_.cache,
                  effort_for(solver_.resources / 16, false))
               .answer == Answer::unsat;
}

Answer Decider::can_hold(Cond condition) {
    return asked({.premises = condition, .depth = Inquiry::Depth::exact}, solver_.resources / 4).answer;
}

bool Decider::is_plainly_false(Cond condition) {
    return asked({.premises = condition}, solver_.resources / 25, true).answer == Answer::unsat;
}

// All at once, and in the theory that suits it. That is the only way with operations on bits.
Answer Decider::asked_whole(Cond condition) {
    const Answer answer = search(unknowns_.graph, condition, solver_.cache, solver_.resources, {}).answer;
    // That search ignores rounding, even where the program asks for it.
    const bool rounds =
        mentions(unknowns_.graph, condition, [](const Term &term) { return is_rounding(term.op); });
    return answer == Answer::unsat && rounds ? Answer::unknown : answer;
}

Answer Decider::find_violation(const PathGoal &goal, Reach reach) {
    Inquiry inquiry = sliced(goal, reach);
    inquiry.depth = Inquiry::Depth::exact;
    const Cond failure = inquiry.whole();
    Answer answer = asked(inquiry, solver_.resources).answer;
    answer = answer == Answer::unknown ? asked_whole(failure) : answer;
    note_a_proof_of(answer == Answer::unsat ? failure : false);
    // A branch that is never taken has no bearing on the goal, and yet proves it.
    return answer != Answer::unsat && is_closed(goal.path, true) ? Answer::unsat : answer;
}

Refined Decider::values_in_a_model(Cond condition, std::span<const Num> wanted, bool may_be_false) {
    Inquiry inquiry{
        .premises = condition,
        .depth = Inquiry::Depth::without_rounding,
        .wanted = {wanted.begin(), wanted.end()}};
    const Refined found = asked(inquiry, solver_.resources / 2);
    inquiry.depth = Inquiry::Depth::lemmas;
    return found.answer == Answer::unknown && may_be_false ? asked(inquiry, solver_.resources / 4) : found;
}

} // namespace boundsmith
