#include "verifier/check/pipeline_proof.h"

#include "verifier/check/access_proof.h"
#include "verifier/statements/interpreter.h"
#include "verifier/statements/statement_evaluator.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

class PipelineProver {
public:
    PipelineProver(const Lowering &lowering, const PipelineOptions &options)
        : lowering_(lowering), options_(options), decider_(unknowns_, options.solver, options.jobs),
          trace_(run_on_terms(lowering.folded, unknowns_)), proof_{.name = lowering.name} {}

    PipelineProof prove() && {
        prove_accesses(lowering_, trace_, unknowns_, decider_, options_, proof_);
        if (!options_.only_accesses) {
            prove_size_checks();
            prove_bounds_query();
            prove_reduction_bounds();
            try_windows();
            proof_.overflows = find_overflow_ranges(trace_, unknowns_, decider_);
        }
        return std::move(proof_);
    }

private:
    Num field(const std::string &buffer, std::string_view kind, size_t dimension) {
        const std::string name = field_name(buffer, kind, dimension);
        return unknowns_.named(name, {Unknown::Kind::symbol, name, types::int32});
    }

    bool require(const PathGoal &goal, const PipelineFault &otherwise) {
        const bool holds =
            decider_.prove_quickly({&goal, 1}, true).front() ||
            decider_.find_violation(goal) == Answer::unsat;
        if (!holds) {
            proof_.faults.push_back(fault_for(otherwise, goal, unknowns_, decider_));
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
                    {access.path, holds},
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
                    abs(extent * field(access.buffer, "stride", i)) <= lowering_.largest_buffer,
                    fmt::format("dimension {} of {} spans no more than the target allows", i, access.buffer));
            }
            check(elements <= lowering_.largest_buffer,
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
        for (const Assertion &check : run_on_terms(lowering_.folded, unknowns_, answered).checks) {
            const bool is_of_shape =
                check.about == "halide_error_access_out_of_bounds" ||
                check.about == "halide_error_constraint_violated";
            if (is_of_shape && !trace_.answers.empty() && !trace_.has_extern_stage) {
                require({path, check.holds},
                        {.what = "the answer to a bounds query passes the check on " + check.func,
                         .func = check.func,
                         .pass = "add_image_checks",
                         .reason = "it raises " + check.about});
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

    // What a window holds depends on the order of iterations, which one symbolic iteration cannot show. So
    // this is a test at one size. It can refute, and proves nothing.
    void try_windows() {
        if (!lowering_.slides() || trace_.accesses.empty()) {
            return;
        }
        Cond is_roomy = true;
        const Access &last = trace_.accesses.back();
        for (size_t i = 0; i < last.site.size() && !last.buffer.empty(); i++) {
            is_roomy = is_roomy && field(last.buffer, "extent", i) >= (i < 2 ? 7 : 1);
        }
        const std::optional<PipelineWitness> sizes =
            find_pipeline_witness(unknowns_, decider_, {last.path, !is_roomy}, {}, 512);
        if (!sizes) {
            return;
        }
        const Given given{
            sizes->symbols, [](const std::string & /*input*/, Type type, const Coordinates &site) {
                const int64_t value =
                    std::accumulate(site.begin(), site.end(), int64_t{1}, [](int64_t sum, int64_t at) {
                        return (sum * 31 + at) % 97;
                    });
                return type.is_float() ? to_real(value) : wrapped(type, std::abs(value));
            }};
        if (const std::optional<SlidingChange> change = change_by_sliding(lowering_, given)) {
            proof_.faults.push_back({true, "sliding a window leaves the output as it is", last.func,
                                     "sliding_window", change->difference, PipelineWitness{sizes->symbols}});
        }
    }

    const Lowering &lowering_;
    const PipelineOptions &options_;
    Unknowns unknowns_;
    Decider decider_;
    Trace trace_;
    PipelineProof proof_;
};

} // namespace

PipelineProof prove_pipeline(const Lowering &lowering, const PipelineOptions &options) {
    const auto start = std::chrono::steady_clock::now();
    PipelineProof proof;
    Halide::Internal::run_with_large_stack([&] { proof = PipelineProver(lowering, options).prove(); });
    proof.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return proof;
}

} // namespace boundsmith
