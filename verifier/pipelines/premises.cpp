#include "verifier/pipelines/premises.h"

#include <fmt/ranges.h>

namespace boundsmith {
namespace {

const std::string error_prefix = "halide_error_";

// What a check asks of its subject.
std::string demand_of(const std::string &error) {
    static const std::map<std::string, std::string> demands{
        {"access_out_of_bounds", "covers the region that is accessed"},
        {"bad_dimensions", "has the declared type and dimensions"},
        {"bad_type", "has the declared type and dimensions"},
        {"bad_fold", "moves one way through its fold"},
        {"buffer_allocation_too_large", "is not too large for the target"},
        {"buffer_extents_too_large", "is not too large for the target"},
        {"buffer_argument_is_null", "is not null"},
        {"host_is_null", "is not null"},
        {"buffer_extents_negative", "has no negative extent"},
        {"constraint_violated", "meets its constraints"},
        {"constraints_make_required_region_smaller", "meets its constraints"},
        {"device_dirty_with_no_device_support", "is up to date on the host"},
        {"explicit_bounds_too_small", "is needed only within its explicit bounds"},
        {"fold_factor_too_small", "fits its fold"},
        {"requirement_failed", "meets the pipeline's requirements"},
        {"specialize_fail", "takes one of the specializations"},
        {"split_factor_not_positive", "is split by a positive factor"},
        {"storage_bound_too_small", "fits its bound_storage"},
        {"unaligned_host_ptr", "is aligned as declared"}};
    const std::string kind = error.starts_with(error_prefix) ? error.substr(error_prefix.size()) : error;
    return demands.contains(kind) ? demands.at(kind)
           : kind.starts_with("param_too_")
               ? "lies in its declared range"
               : "raises no " + error;
}

std::vector<std::string> directives_behind(const std::string &error) {
    const auto says = [&](const char *word) { return error.find(word) != std::string::npos; };
    return says("fold")            ? std::vector<std::string>{"fold_storage"}
           : says("storage_bound") ? std::vector<std::string>{"bound_storage"}
           : says("split_factor")
               ? std::vector<std::string>{"split"}
               : std::vector<std::string>{"bound", "split"};
}

// The buffer, Func or Param that a check's message names. Failing that, the pipeline.
std::string subject_of(const Check &check, const Goals &goals) {
    std::set<std::string> names;
    std::ranges::transform(goals.trace.accesses, std::inserter(names, names.end()), &Access::func);
    for (const std::string &text : check.words) {
        for (const std::string &word : Halide::Internal::split_string(text, " ")) {
            const std::string name = word.substr(0, word.find('.'));
            if (names.contains(name) || check.error.starts_with(error_prefix + "param")) {
                return name;
            }
        }
    }
    constexpr std::string_view before_a_name = "put buffer ";
    const size_t at = check.words.empty() ? std::string::npos : check.words[0].find(before_a_name);
    return at != std::string::npos ? check.words[0].substr(at + before_a_name.size()) : goals.lowering.name;
}

void add_condition(Goals &goals, const std::string &name, const Assumption &kind, const std::string &what,
                   const Culprit &culprit = {}) {
    const bool is_accepted =
        goals.options.accepted.contains(name) || goals.options.accepted.contains(std::string(kind.name));
    goals.proof.conditions.push_back({name, std::string(kind.name), what, is_accepted});
    if (is_accepted) {
        goals.proof.assumptions.emplace(kind.name);
    } else {
        goals.proof.faults.push_back(
            {.what = what,
             .func = name,
             .reason = "nothing checks this. If you vouch for it, pass --assume " + name,
             .harm = Harm::caller_condition,
             .culprit = culprit});
    }
}

// The first fact on the path that leaves no way through.
PathId first_closed(Goals &goals, PathId path, Cond given) {
    std::vector<PathId> steps;
    for (; path != 0; path = goals.unknowns.before(path)) {
        steps.insert(steps.begin(), path);
    }
    return *std::partition_point(steps.begin(), steps.end() - 1, [&](PathId step) {
        return !goals.decider.is_closed(step, given);
    });
}

void report_never_passed(Goals &goals, const Check &check, Cond is_filled) {
    const std::string subject = subject_of(check, goals);
    if (!goals.has_a_fault(subject)) {
        goals.report(
            {.fault = {.what = fmt::format(
                           "some run passes the check that {} {}", subject, demand_of(check.error)),
                       .func = subject,
                       .pass = "the pipeline",
                       .reason = "no sizes and Params that get as far as this check can pass it",
                       .culprit = {subject, 0, directives_behind(check.error)}},
             .goals = {{check.path, check.holds || !is_filled}},
             .sought = Sought::failed_check});
    }
}

void find_checks_that_never_pass(Goals &goals) {
    const std::vector<Check> &checks = goals.trace.checks;
    Cond is_filled = goals.has_extents_from(1);
    // After a check that only an empty buffer passes, the simplifier drops the accesses to it.
    for (const Check &check : checks) {
        for (const TermId unknown : goals.unknowns.behind(check.holds.term())) {
            if (const Unknown about = goals.unknowns[unknown]; about.is_field("extent")) {
                is_filled = is_filled && goals.unknowns.symbol(about.name) >= 1;
            }
        }
    }
    for (size_t i = 0; i < checks.size(); i++) {
        const Check &check = checks[i];
        const PathId passed =
            check.passed != 0 ? check.passed : goals.unknowns.extended(check.path, {check.holds, true, true});
        const bool is_followed =
            i + 1 < checks.size() && checks[i + 1].passed != 0 && checks[i + 1].path == passed;
        if (is_followed || goals.is_cut_off(passed) || !goals.decider.is_closed(passed, is_filled)) {
            continue;
        }
        const PathId closed = first_closed(goals, passed, is_filled);
        const auto culprit =
            closed == passed ? checks.begin() + static_cast<ptrdiff_t>(i)
                             : std::ranges::find(checks, closed, &Check::passed);
        // Otherwise it is a branch that is never taken, or one that its author meant to fail.
        if (culprit != checks.end() && culprit->error != error_prefix + "specialize_fail") {
            goals.never_passed.insert(closed);
            report_never_passed(goals, *culprit, is_filled);
        }
    }
}

void leave_checks_to_the_caller(Goals &goals) {
    std::map<std::string, std::set<std::string>> demands;
    for (const Check &check : goals.trace.checks) {
        if (check.passed != 0 && !check.holds.is_true()) {
            demands[subject_of(check, goals)].insert(demand_of(check.error));
        }
    }
    for (const auto &[subject, all] : demands) {
        add_condition(goals, subject, assumptions::no_asserts,
                      fmt::format("under no_asserts, {} {}", subject, fmt::join(all, ", and ")));
    }
}

} // namespace

void examine_checks(Goals &goals) {
    if (!goals.options.externs_can_enlarge) {
        add_condition(goals, std::string(assumptions::extern_outputs.name), assumptions::extern_outputs,
                      "no extern stage's bounds query enlarges its own output");
    }
    find_checks_that_never_pass(goals);
    if (goals.lowering.target.has_feature(Halide::Target::NoAsserts) && goals.never_passed.empty()) {
        leave_checks_to_the_caller(goals);
    }
}

void prove_value_bounds(Goals &goals) {
    std::unordered_map<TermId, const Access *> clamped;
    for (const Access &access : goals.trace.accesses) {
        if (access.is_clamped && access.has_production() &&
            !goals.trace.productions[access.production].is_given) {
            clamped.emplace(access.value.term(), &access);
        }
    }
    GoalCount &count = goals.proof.count(Topic::promises);
    for (const Access &access : goals.trace.accesses) {
        for (const Value &index : goals.is_cut_off(access.at.path) ? std::vector<Value>() : access.site) {
            for (const TermId id : goals.unknowns.behind(index.lanes.at(0).term())) {
                const auto found = clamped.extract(id);
                if (!found || goals.has_a_fault(access.func)) {
                    continue;
                }
                const Access &load = *found.mapped();
                PathGoal goal{access.at.path, goals.values.is_as_believed(load)};
                count.goals++;
                if (goals.prove_quickly({&goal, 1}).front() || goals.decide(goal) == Answer::unsat) {
                    count.proved++;
                    continue;
                }
                goals.report(
                    {.fault = {.what = fmt::format(
                                   "each index of {} that is loaded from {} lies in that Func's value bounds",
                                   access.func, load.func),
                               .func = access.func,
                               .pass = "compute_function_value_bounds",
                               .reason = "the index is clamped to bounds that are wrong; `check` without "
                                         "--pipeline looks for the rule",
                               .culprit = {load.func}},
                     .goals = {goal},
                     .sought = Sought::uncomputed_value,
                     .wanted = {load.believed.lo, load.believed.hi, load.value}});
            }
        }
    }
}

void prove_compiler_promises(Goals &goals) {
    std::vector<const Access *> accesses;
    std::vector<PathGoal> tries;
    for (const Access &access : goals.trace.accesses) {
        if (!access.own_promises.is_true() && !goals.is_cut_off(access.at.path)) {
            accesses.push_back(&access);
            tries.push_back({access.at.path, access.own_promises});
        }
    }
    const std::vector<bool> proved = goals.prove_quickly(tries);
    GoalCount &count = goals.proof.count(Topic::promises);
    count.goals += tries.size();
    for (size_t i = 0; i < tries.size(); i++) {
        const std::string &func = accesses[i]->func;
        if (proved[i] || (!goals.has_a_fault(func) && goals.decide(tries[i]) == Answer::unsat)) {
            count.proved++;
        } else if (!goals.has_a_fault(func)) {
            goals.report(
                {.fault = {.what = "each promise_clamped in an index of " + func + " is true",
                           .func = func,
                           .pass = "apply_split",
                           .reason = "a split's promise is false there, and later passes believe it",
                           .harm = Harm::false_promise,
                           .culprit = {accesses[i]->maker.func, accesses[i]->maker.stage, {"split"}}},
                 .goals = {tries[i]},
                 // The sanitizer checks the compiler's promises along with values.
                 .sought = Sought::uncomputed_value});
        }
    }
}

void prove_user_promises(Goals &goals) {
    GoalCount &count = goals.proof.count(Topic::promises);
    std::set<std::string> told;
    std::map<std::string, std::set<std::string>> indexed_by;
    std::map<std::string, Culprit> makers;
    for (const UserPromise &promise : goals.trace.user_promises) {
        const Num &value = promise.value.lanes.at(0);
        const Cond holds = promise.limits.contains(value);
        PathGoal goal{promise.path, holds, promise.value.defined};
        count.goals++;
        if (goals.is_cut_off(goal.path)) {
            continue;
        }
        if (goals.prove_quickly({&goal, 1}).front() || goals.decide(goal) == Answer::unsat) {
            count.proved++;
        } else if (!promise.inputs.empty() &&
                   !goals.decider.is_closed(
                       promise.path, holds && goals.values.facts_for({promise.path, holds}))) {
            for (const std::string &input : promise.inputs) {
                indexed_by[input].insert(promise.func.empty() ? goals.lowering.name : promise.func);
                makers.try_emplace(input, promise.maker);
            }
        } else if (told.insert(promise.func).second) {
            goals.report(
                {.fault = {.what = "each unsafe_promise_clamped for " + promise.func + " is true",
                           .func = promise.func,
                           .pass = "the promise",
                           .reason = promise.inputs.empty() ? "some sizes or Params break it"
                                                            : "no input can keep it",
                           .culprit = promise.maker},
                 .goals = {goal},
                 .sought = Sought::false_promise,
                 .wanted = {promise.limits.lo, promise.limits.hi, value}});
        }
    }
    for (const auto &[input, funcs] : indexed_by) {
        add_condition(
            goals, input, assumptions::user_promises,
            fmt::format("the contents of {} keep each unsafe_promise_clamped for {} true", input,
                        fmt::join(funcs, " and ")),
            makers.at(input));
    }
}

} // namespace boundsmith
