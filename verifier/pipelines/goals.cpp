#include "verifier/pipelines/goals.h"

#include "verifier/smt/query.h"
#include "verifier/statements/symbolic_run.h"

namespace boundsmith {

using Reach = Decider::Reach;

namespace {

Harm harm_of(Sought sought) {
    switch (sought) {
    case Sought::uncomputed_value:
        return Harm::uncomputed_value;
    case Sought::race:
        return Harm::race;
    case Sought::false_promise:
        return Harm::false_promise;
    case Sought::failed_check:
        return Harm::failing_check;
    default:
        return Harm::stray_access;
    }
}

} // namespace

Goals::Goals(const Lowering &lowered, const PipelineOptions &given)
    : lowering(lowered), options(given), unknowns(given.supported),
      decider(unknowns, given.solver, given.jobs),
      trace(run_on_terms(lowered.folded, unknowns,
                         {.checks_run = !lowered.target.has_feature(Halide::Target::NoAsserts),
                          .externs_can_enlarge = given.externs_can_enlarge})),
      demands(demands_of(trace, unknowns)), values(trace, demands, unknowns, decider),
      proof{.name = lowered.name} {}

bool Goals::is_cut_off(PathId path) const {
    return std::ranges::any_of(never_passed, [&](PathId check) {
        return unknowns.is_on_the_way(check, path);
    });
}

// Without groups, each stands alone.
void Goals::try_at(Reach reach, std::span<const PathGoal> goals, std::span<const std::string> groups,
                   std::vector<bool> &proved) {
    std::map<std::tuple<PathId, std::string, TermId>, std::vector<size_t>> members;
    for (size_t i = 0; i < goals.size(); i++) {
        if (!proved[i]) {
            members[{goals[i].path, groups.empty() ? "" : groups[i],
                     groups.empty() ? goals[i].holds.term() : 0}]
                .push_back(i);
        }
    }
    std::vector<PathGoal> joined;
    for (const auto &[key, group] : members) {
        PathGoal &all = joined.emplace_back(PathGoal{std::get<0>(key)});
        for (const size_t i : group) {
            all.holds =
                all.holds &&
                (reach < Reach::meanings ? goals[i].holds : implies(goals[i].defined, goals[i].holds));
        }
        all = group.size() == 1 ? goals[group.front()] : all;
    }
    const std::vector<bool> answers = decider.prove_quickly(joined, reach);
    auto answer = answers.begin();
    for (const auto &[key, group] : members) {
        for (const size_t i : group) {
            proved[i] = *answer && (reach < Reach::meanings || !always_overflows(goals[i]));
        }
        ++answer;
    }
}

std::vector<bool> Goals::prove_quickly(std::span<const PathGoal> goals, std::span<const std::string> groups) {
    std::vector<bool> proved(goals.size());
    try_at(Reach::near_checks, goals, groups, proved);
    if (has_given_up()) {
        return proved;
    }
    if (!groups.empty()) {
        try_at(Reach::near_checks, goals, {}, proved);
    }
    // The rest of a goal's meaning is worth a try only if it has any.
    std::vector<bool> is_settled = proved;
    for (size_t i = 0; i < goals.size(); i++) {
        const Cond whole = goals[i].holds && unknowns.leads(0, goals[i].path, false);
        is_settled[i] =
            proved[i] ||
            !(unknowns.has(whole.term(), Unknown::Kind::result) ||
              mentions(unknowns.graph, whole, [&](const Term &term) {
                  return term.op == Op::wrap_signed || term.op == Op::bit_and;
              }));
    }
    const std::vector<bool> was_settled = is_settled;
    // A goal that fails only at huge sizes takes long to fail.
    std::vector<PathGoal> modest(goals.begin(), goals.end());
    for (size_t i = 0; i < goals.size(); i++) {
        modest[i].holds = implies(is_settled[i] ? true : has_modest_coordinates(goals[i]), goals[i].holds);
    }
    if (!groups.empty()) {
        try_at(Reach::meanings, modest, groups, is_settled);
    }
    try_at(Reach::meanings, modest, {}, is_settled);
    for (size_t i = 0; i < goals.size(); i++) {
        if (is_settled[i] && !was_settled[i]) {
            proved[i] = true;
            proof.needs_modest_coordinates =
                proof.needs_modest_coordinates ||
                !decider.prove_quickly({&goals[i], 1}, Reach::meanings).front();
        }
    }
    return proved;
}

// The premise that nothing overflows must not be one that nothing meets.
bool Goals::always_overflows(const PathGoal &goal) {
    Cond defined = goal.defined;
    for (const PathFact &premise : unknowns.premises(goal.path)) {
        defined = defined && premise.defined;
    }
    const auto [entry, is_new] = overflows_.try_emplace({goal.path, defined.term()}, false);
    if (is_new && !at_tiny_sizes_.is_sure(defined)) {
        entry->second =
            decider.is_closed(goal.path, defined, Reach::near_checks) && !decider.is_closed(goal.path, true);
    }
    return entry->second;
}

Cond Goals::has_modest_coordinates(const PathGoal &goal) {
    Cond is_modest = true;
    for (const TermId id : unknowns.behind((goal.holds && unknowns.leads(0, goal.path, false)).term())) {
        const Unknown about = unknowns[id];
        const Num value = unknowns.graph.number(id);
        const bool is_computed_size =
            about.kind == Unknown::Kind::result && about.type.is_integer() && !unknowns.has_data(id) &&
            !unknowns.has(id, Unknown::Kind::loop);
        if (is_computed_size) {
            is_modest = is_modest && abs(value) <= modest_coordinate;
        } else if (about.is_field("extent")) {
            is_modest = is_modest && value <= modest_coordinate;
        } else if (about.is_field("min")) {
            std::string extent = about.name;
            extent.replace(extent.rfind(".min."), std::strlen(".min."), ".extent.");
            is_modest = is_modest && abs(value) <= modest_coordinate &&
                        value + unknowns.symbol(extent) <= modest_coordinate;
        }
    }
    return is_modest;
}

Answer Goals::decide_as_it_is(const PathGoal &goal) {
    const Answer answer = decider.find_violation(goal);
    return answer == Answer::unsat && always_overflows(goal) ? Answer::unknown : answer;
}

Answer Goals::decide(PathGoal &goal) {
    const auto is_proved_given = [&](Cond premise) {
        goal.holds = implies(premise, goal.holds);
        return !premise.is_true() && decider.prove_quickly({&goal, 1}, Reach::meanings).front() &&
               !always_overflows(goal);
    };
    if (has_given_up()) {
        return Answer::unknown;
    }
    const PathGoal at_any_size = goal;
    const Cond is_modest = has_modest_coordinates(goal);
    if (is_proved_given(values.facts_for(goal, true))) {
        return Answer::unsat;
    }
    const Cond explained = values.facts_for(goal);
    if (is_proved_given(explained)) {
        return Answer::unsat;
    }
    const bool is_proved_if_modest = is_proved_given(is_modest);
    const Answer answer = is_proved_if_modest ? Answer::unsat : decide_as_it_is(goal);
    unknowns_left_ -= answer == Answer::unknown ? 1 : 0;
    if (answer == Answer::unsat && !is_modest.is_true() && !proof.needs_modest_coordinates) {
        proof.needs_modest_coordinates =
            is_proved_if_modest ||
            decide_as_it_is({goal.path, implies(explained, at_any_size.holds), goal.defined}) !=
                Answer::unsat;
    }
    return answer;
}

Cond Goals::has_extents_from(int least) {
    Cond all = true;
    std::set<std::string> seen{""};
    for (const Access &access : trace.accesses) {
        for (size_t i = 0; !seen.contains(access.buffer) && i < access.region.size(); i++) {
            all = all &&
                  access.region[i].hi - access.region[i].lo + 1 >= (i < 2 && access.is_store ? least : 1);
        }
        seen.insert(access.buffer);
    }
    return all;
}

// Why a model of the goal's failure may be no real one. Empty if it must be.
std::string Goals::doubt_about(const PathGoal &goal) {
    const Cond failure = decider.violation(goal);
    using enum Unknown::Kind;
    for (const auto &[kind, doubt] :
         {std::pair(load, "a witness needs a Func to hold a value that it may never have"),
          {pure_call, "a witness needs a value of a call that has no stated meaning"},
          {opaque, "a witness needs a value of a call that has no stated meaning"},
          {result, "a witness needs a value of an operation that is undefined"}}) {
        if (unknowns.has(failure.term(), kind)) {
            return doubt;
        }
    }
    return mentions(unknowns.graph, failure, [](const Term &term) { return term.sort == Sort::real; })
               ? "a witness takes floats for reals"
               : "";
}

void Goals::add(const PipelineFault &fault) {
    if (fault.is_refuted || !must_stop()) {
        proof.faults.push_back(fault);
    }
}

PipelineFault Goals::judged(const Suspicion &suspicion) {
    PipelineFault fault = suspicion.fault;
    fault.harm =
        fault.harm == Harm::wrong_lowering && suspicion.sought ? harm_of(*suspicion.sought) : fault.harm;
    const bool can_run = options.run && suspicion.sought;
    if (must_stop() || (has_given_up() && !proof.faults.empty())) {
        fault.pass.clear();
        fault.reason = "Z3 had given up too often to be asked";
        return fault;
    }
    bool has_run = false;
    for (const PathGoal &goal : suspicion.goals) {
        std::optional<PipelineWitness> witness =
            find_pipeline_witness(unknowns, decider, goal, suspicion.wanted, {suspicion.most_size, can_run});
        const WitnessRun run =
            witness && can_run ? options.run(*witness, fault.func, *suspicion.sought) : WitnessRun();
        has_run = has_run || run.has_run;
        fault.confirmed = run.shown;
        fault.is_refuted = !run.shown.empty();
        if (witness && !run.enlarged.empty()) {
            for (const auto &[field, value] : run.enlarged) {
                witness->symbols[field] = value;
            }
            // They were worked out for the other sizes.
            witness->values.clear();
        }
        if (fault.is_refuted || (!fault.witness && &goal == suspicion.goals.data())) {
            fault.witness = std::move(witness);
        }
        if (fault.is_refuted || !can_run) {
            break;
        }
    }
    return fault.is_refuted ? fault : judged_without_a_run(fault, suspicion, has_run);
}

PipelineFault Goals::judged_without_a_run(PipelineFault fault, const Suspicion &suspicion, bool has_run) {
    std::string doubt =
        !fault.witness ? "Z3 could not tell"
        : has_run      ? "a run at its witness showed nothing"
        : suspicion.is_exact
            ? doubt_about(suspicion.goals.front())
            : "no proof was found, and no run could be made";
    // One that was sought for a run may be false.
    if (doubt.empty() && options.run && suspicion.sought) {
        fault.witness = find_pipeline_witness(
            unknowns, decider, suspicion.goals.front(), suspicion.wanted, {suspicion.most_size});
        doubt = fault.witness ? "" : "Z3 could not tell";
    }
    // A run may have been cut short.
    fault.is_refuted = doubt.empty() && !must_stop();
    if (!fault.is_refuted) {
        fault.reason = doubt;
        fault.pass.clear();
    }
    return fault;
}

} // namespace boundsmith
