// The fuzzer's rates beside plain ways of making the same checks, on the same cases and on one core.
#include "fuzz/generate/expressions.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/built_pipeline.h"
#include "fuzz/oracle/reference.h"
#include "rules/core/syntax.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <iostream>

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

constexpr uint64_t seed = 1;

// Processor time, with that of finished children, so that a busy machine matters less.
double seconds_used() {
    double seconds = 0;
    for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage used{};
        getrusage(whose, &used);
        for (const timeval time : {used.ru_utime, used.ru_stime}) {
            seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
        }
    }
    return seconds;
}

struct Campaign {
    nlohmann::json result;
    double seconds;
};

// All of its work counts: starting, generating, judging, and finding the cause of what fails.
Campaign run_campaign(const std::string &kind, uint64_t cases) {
    const TemporaryFolder folder;
    const double start = seconds_used();
    const Finished done = run_program(
        {BOUNDSMITH_PROGRAM, "fuzz", "--only", kind, "--cases", std::to_string(cases), "--seed",
         std::to_string(seed), "--jobs", "1", "--no-shrink", "--json", "--out", folder.path()});
    return {nlohmann::json::parse(done.out).at(kind), seconds_used() - start};
}

// For each point: substitute it, simplify the value, and simplify its comparison with each bound.
double substituting_checks_a_second(uint64_t cases, size_t points_each) {
    const double start = seconds_used();
    Sampler sampler(seed);
    size_t checks = 0;
    for (uint64_t number = 0; number < cases; number++) {
        const ExpressionCase tried = expression_numbered(seed, number, {});
        // The simplifier cannot take a let that hides a name.
        const Expr expr = ir::substitute_in_all_lets(
            ir::uniquify_variable_names(ir::Evaluate::make(tried.problem.expr)).as<ir::Evaluate>()->value);
        try {
            ir::Scope<ir::Interval> scope;
            tried.push_onto(scope);
            const ir::Interval bounds = ir::bounds_of_expr_in_scope(expr, scope);
            for (size_t point = 0; point < points_each; point++, checks++) {
                std::map<std::string, Expr> values;
                for (const RangedVariable &variable : tried.problem.variables) {
                    const Num &own = tried.values.at(variable.name);
                    const Range range{variable.lo.defined() ? literal_value(variable.lo).value_or(own) : own,
                                      variable.hi.defined() ? literal_value(variable.hi).value_or(own) : own};
                    values[variable.name] = make_literal(variable.type, sampler.inside(variable.type, range));
                }
                const Expr value = ir::simplify(ir::substitute(values, expr));
                if (bounds.has_lower_bound()) {
                    ir::simplify(ir::substitute(values, bounds.min) <= value);
                }
                if (bounds.has_upper_bound()) {
                    ir::simplify(ir::substitute(values, bounds.max) >= value);
                }
            }
        } catch (const Halide::Error &) {
            continue;
        }
    }
    return static_cast<double>(checks) / (seconds_used() - start);
}

// Each is compiled alone, as Halide's JIT does by default, and run on one input.
double plain_pipelines_a_second(uint64_t cases) {
    const Halide::Target target = portable_target("host").with_feature(Halide::Target::JIT);
    prepare_runtime(target);
    const double start = seconds_used();
    size_t executed = 0;
    for (uint64_t number = 0; number < cases; number++) {
        const PipelineCase tried = pipeline_numbered(seed, number, false, {});
        try {
            const Batch alone({BuiltPipeline(tried).lower("plain", target)}, false);
            const harness::Result result =
                harness::run(alone.pipeline(0), Reference(tried).trial_of(tried.runs.front()));
            executed += result.verdict == harness::Verdict::rejected ? 0 : 1;
        } catch (const Halide::Error &) {
            continue;
        } catch (const Unjudgeable &) {
            continue;
        }
    }
    return static_cast<double>(executed) / (seconds_used() - start);
}

bool report(const char *measure, double ours, double baseline, double target) {
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f}{} | {} |\n", measure, ours, baseline, ours / baseline,
               ours / baseline < target ? ", which misses" : "", target);
    return ours / baseline >= target;
}

bool compare(uint64_t pipelines) {
    fmt::print("| Each second | Ours | Baseline | Ratio | Target |\n|---|---:|---:|---:|---:|\n");
    const Campaign checked = run_campaign("expressions", 200 * pipelines);
    const auto checks = checked.result.at("checks").get<size_t>();
    bool is_met = report(
        "Expression checks", static_cast<double>(checks) / checked.seconds,
        substituting_checks_a_second(2 * pipelines, checks / checked.result.at("generated").get<size_t>()),
        100);
    const Campaign executed = run_campaign("pipelines", pipelines);
    const double plain = plain_pipelines_a_second(pipelines);
    is_met &= report("Pipeline runs", executed.result.at("runs").get<double>() / executed.seconds, plain, 5);
    is_met &=
        report("Distinct pipelines", executed.result.at("run").get<double>() / executed.seconds, plain, 2);
    return is_met;
}

} // namespace
} // namespace boundsmith::fuzz

int main(int argc, char **argv) try {
    // Halide warns of many random schedules.
    std::cerr.setstate(std::ios::failbit);
    return boundsmith::fuzz::compare(argc > 1 ? std::stoull(argv[1]) : 240) ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "usage: bench/run fuzz [PIPELINES]: %s\n", error.what());
    return 2;
}
