#include "verifier/pipelines/lowering_proof.h"

#include "verifier/statements/interpreter.h"
#include "verifier/statements/statement_evaluator.h"
#include "verifier/statements/symbolic_run.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

class LoweringProver {
public:
    explicit LoweringProver(Goals &goals)
        : goals_(goals), lowering_(goals.lowering), unknowns_(goals.unknowns), trace_(goals.trace) {}

    void prove() {
        prove_size_checks();
        prove_bounds_query();
        prove_reduction_bounds();
        prove_extern_regions();
        doubt_unsound_producers();
    }

private:
    Num field(const std::string &buffer, std::string_view kind, size_t dimension) {
        return unknowns_.symbol(field_name(buffer, kind, dimension));
    }

    // No sanitizer looks for these, so a witness must be exact.
    bool require(PathGoal goal, const PipelineFault &otherwise) {
        const bool holds =
            goals_.decider.prove_quickly({&goal, 1}, Decider::Reach::near_checks).front() ||
            goals_.decider.prove_quickly({&goal, 1}, Decider::Reach::all).front() ||
            goals_.decide(goal) == Answer::unsat ||
            goals_.decider.find_violation(goal, Decider::Reach::all) == Answer::unsat;
        if (!holds) {
            goals_.report({otherwise, {goal}});
        }
        return holds;
    }

    // Flattening multiplies each index by its stride. Only the checks before an access can make that fit.
    void prove_size_checks() {
        std::set<std::string> seen{""};
        for (const Access &access : trace_.accesses) {
            if (!seen.insert(access.buffer).second) {
                continue;
            }
            const auto check = [&](Cond holds, const std::string &what) {
                return require(
                    {access.at.path, holds},
                    {.what = what,
                     .func = access.func,
                     .pass = "add_image_checks",
                     .reason = "no run-time check says so"});
            };
            Num elements = 1;
            for (size_t i = 0; i < access.site.size(); i++) {
                const Num extent = field(access.buffer, "extent", i);
                elements = i == 0 ? extent : extent * elements;
                check(
                    abs(extent * field(access.buffer, "stride", i)) <= lowering_.target.maximum_buffer_size(),
                    fmt::format("dimension {} of {} spans no more than the target allows", i, access.buffer));
            }
            check(elements <= lowering_.target.maximum_buffer_size(),
                  fmt::format("{} has no more elements than the target allows", access.buffer));
        }
    }

    // An answer may depend on the very sizes that it changes, and the query is then asked again. For those,
    // it is the answer that leaves them as they are which must pass.
    void prove_bounds_query() {
        std::set<TermId> asked_with;
        for (const auto &[name, value] : trace_.answers) {
            std::ranges::copy(unknowns_.in(value.term()), std::inserter(asked_with, asked_with.end()));
        }
        RunOptions answered{.pinned = trace_.answers, .only_checks = true};
        PathId path = trace_.answered_at;
        for (const auto &[name, value] : trace_.answers) {
            const Unknown about{Unknown::Kind::symbol, name, types::int32};
            const Num given = unknowns_.named(name, about);
            const std::string buffer = name.substr(0, name.rfind('.', name.rfind('.') - 1));
            const Cond is_queried =
                unknowns_.named(
                    buffer + ".is_queried", {about.kind, buffer + ".is_queried", types::boolean}) == 1;
            answered.pinned[buffer + ".is_queried"] = 0;
            const Cond is_settled = asked_with.contains(given.term()) ? given == value : true;
            const Cond is_filled = about.is_field("extent") ? given > 0 && value > 0 : true;
            path = unknowns_.extended(unknowns_.extended(path, {is_queried}), {is_settled && is_filled});
        }
        for (const Check &check : run_on_terms(lowering_.folded, unknowns_, answered).checks) {
            const bool is_of_shape =
                check.error == "halide_error_access_out_of_bounds" ||
                check.error == "halide_error_constraint_violated";
            const std::string subject = check.words.empty() ? "" : check.words.front();
            if (is_of_shape && !trace_.answers.empty() && !trace_.has_extern_stage) {
                require({path, check.holds},
                        {.what = "the answer to a bounds query passes the check on " + subject,
                         .func = subject,
                         .pass = "add_image_checks",
                         .reason = "it raises " + check.error});
            }
        }
    }

    // Its inputs are computed for the region that it was queried with, and it may read more to fill a larger
    // one.
    void prove_extern_regions() {
        for (const Production &production : trace_.productions) {
            const Storage &storage = trace_.storages[production.storage];
            PathGoal goal{production.start.path};
            for (size_t i = 0; production.reads_for_its_allocation && i < storage.region.size(); i++) {
                const Limits &queried = meant_after(production).at(i);
                const Limits &given = storage.region[i];
                goal.holds = goal.holds &&
                             (queried.hi < queried.lo || (queried.lo <= given.lo && given.hi <= queried.hi));
            }
            if (!goals_.prove(goal)) {
                goals_.report(
                    {.fault = {.what = "the extern stage " + storage.func +
                                       " is asked for no more than it was queried for",
                               .func = storage.func,
                               .pass = "allocation_bounds_inference",
                               .reason = "it is given its whole allocation, which is larger"},
                     .goals = {goal},
                     .sought = Sought::stray_access_alone,
                     .is_exact = false});
            }
        }
    }

    // Their slots and semaphores come after the statement that is proved.
    void doubt_unsound_producers() {
        for (const Production &production : trace_.productions) {
            const std::string &func = trace_.storages[production.storage].func;
            const PathId path = production.start.path;
            if (!production.hazard.empty() && !goals_.has_a_fault(func)) {
                goals_.report(
                    {.fault =
                         {.what = fmt::format("ring_buffer and async keep each value of {} until it is "
                                              "read, though {}",
                                              func, production.hazard),
                          .func = func,
                          .pass = "fork_async_producers",
                          .reason = "Halide cannot follow that schedule, and the engine falls back from it",
                          .culprit = {func, 0, {"ring_buffer", "store_at"}}},
                     .goals = {{path, !goals_.has_extents_from(7)}, {path, !goals_.has_extents_from(19)}},
                     .sought = Sought::uncomputed_value,
                     .is_exact = false});
            }
        }
    }

    void prove_reduction_bounds() {
        std::set<std::string> failed;
        for (const Assertion &bound : run_on_terms(lowering_.inferred, unknowns_).reduction_bounds) {
            const std::string loop = bound.about.substr(0, bound.about.rfind('.'));
            if (!failed.contains(loop) &&
                !require({bound.path, bound.holds},
                         {.what = "the loop " + loop + " runs over its RDom",
                          .func = bound.func,
                          .pass = "bounds_inference",
                          .reason = "it is given other ends"})) {
                failed.insert(loop);
            }
        }
    }

    Goals &goals_;
    const Lowering &lowering_;
    Unknowns &unknowns_;
    const Trace &trace_;
};

} // namespace

void prove_what_passes_owe(Goals &goals) {
    LoweringProver(goals).prove();
}

void try_windows(Goals &goals) {
    if (!goals.lowering.slides() || goals.trace.accesses.empty()) {
        return;
    }
    const Access &last = goals.trace.accesses.back();
    const std::optional<PipelineWitness> sizes = find_pipeline_witness(
        goals.unknowns, goals.decider, {last.at.path, !goals.has_extents_from(7)}, {}, {512});
    if (!sizes) {
        return;
    }
    const Given given{sizes->symbols, [](const std::string & /*input*/, Type type, const Coordinates &site) {
                          const int64_t value = std::accumulate(
                              site.begin(), site.end(), int64_t{1},
                              [](int64_t sum, int64_t at) { return (sum * 31 + at) % 97; });
                          return type.is_float() ? to_real(value) : wrapped(type, std::abs(value));
                      }};
    if (const std::optional<SlidingChange> change = change_by_sliding(goals.lowering, given)) {
        goals.proof.faults.push_back(
            {true,
             "sliding a window leaves the output as it is",
             last.func,
             "sliding_window",
             change->difference,
             PipelineWitness{sizes->symbols},
             "",
             Harm::uncomputed_value,
             {*goals.lowering.slid_funcs().begin(), 0, {"store_at"}}});
    }
}

} // namespace boundsmith
