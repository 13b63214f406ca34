#include "src/bounds/expr_bounds.h"
#include "tools/cli/bounds_input.h"
#include "tools/cli/bounds_report.h"
#include "tools/cli/colour.h"
#include "tools/cli/setup.h"
#include "verifier/eval/exact_hull.h"
#include "verifier/eval/problem_builder.h"
#include "verifier/eval/shrink.h"
#include "verifier/support/process.h"

#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using BoundsVerdict = BoundsAnswer::BoundsVerdict;

// Halide's bounds and its simplifier take exponential time on some small expressions.
constexpr std::chrono::seconds halide_time_limit{10};

// Beyond these, a query only makes the user wait for "undecided".
constexpr int most_nodes_to_solve = 20'000;
constexpr size_t most_steps = 200;

bool is_smaller_than(const Expr &expr, int &budget) {
    const std::vector<Expr> children = children_of(expr);
    budget -= expr.type().lanes();
    return budget > 0 && std::all_of(children.begin(), children.end(), [&](const Expr &child) {
               return is_smaller_than(child, budget);
           });
}

bool is_small(const Expr &expr, int most_nodes) {
    return is_smaller_than(expr, most_nodes);
}

std::string brief(const Expr &expr) {
    constexpr int most_nodes = 40;
    return is_small(expr, most_nodes) ? to_string(expr) : "...";
}

// In another process, since the simplifier may not return.
std::optional<std::string> simplified_text(const Expr &bound, bool present) {
    if (!present || ir::is_const(bound)) {
        const std::optional<Num> literal = present ? literal_value(bound) : std::nullopt;
        return !present ? std::nullopt : std::optional(literal ? literal->to_string() : to_string(bound));
    }
    const std::optional<std::string> text = in_isolation(halide_time_limit, [&] {
        const Expr simple = ir::simplify(bound);
        const std::optional<Num> literal = literal_value(simple);
        return literal ? literal->to_string() : to_string(simple);
    });
    return text ? text : to_string(bound);
}

void judge(BoundsAnswer &answer, const HalideInterval &bounds, const BoundsInput &input, AnswerCache &cache,
           unsigned resources) {
    answer.min = simplified_text(bounds.min, bounds.has_lower_bound());
    answer.max = simplified_text(bounds.max, bounds.has_upper_bound());
    if (!answer.min && !answer.max) {
        answer.verdict = BoundsVerdict::holds;
        return;
    }
    if (!is_small(input.expr, most_nodes_to_solve) || !is_small(bounds.min, most_nodes_to_solve) ||
        !is_small(bounds.max, most_nodes_to_solve)) {
        answer.reason = "it is too large to give to Z3";
        return;
    }
    try {
        const Claim claim = ProblemBuilder(input.expr, input.scope).claim(bounds);
        Search found = find_escape({&claim, 1}, cache, resources);
        answer.verdict = found.answer == Answer::unsat ? BoundsVerdict::holds : BoundsVerdict::undecided;
        answer.reason =
            found.answer == Answer::unsat
                ? ""
                : "Z3 could not tell, or its witness did not fail when it was run";
        if (found.answer == Answer::sat) {
            shrink_numbers(claim.problem.entries_in(found.model), [&] {
                return claim.is_escaped_at(found.model);
            });
            answer.counterexample = claim.execute(found.model);
        }
        if (answer.counterexample) {
            answer.verdict = BoundsVerdict::refuted;
            answer.reason.clear();
        } else if (answer.verdict == BoundsVerdict::holds &&
                   can_bounds_be(false, claim, cache, resources) != Answer::unsat) {
            const bool never_defined = can_bounds_be(true, claim, cache, resources) == Answer::unsat;
            answer.verdict = never_defined ? BoundsVerdict::refuted : BoundsVerdict::holds;
            answer.reason =
                never_defined ? "an end overflows or is otherwise undefined, though the expression has values"
                              : "provided that no end overflows";
        }
    } catch (const HasNoMeaning &error) {
        answer.reason = error.what();
    } catch (const Halide::Error &error) {
        answer.reason = "Halide would not compile its witness: " + gist_of(error);
    }
}

BoundsAnswer ask_stock(const BoundsInput &input, AnswerCache &cache, unsigned resources) {
    const auto ask = [&] { return ir::bounds_of_expr_in_scope(input.expr, input.scope); };
    const std::optional<std::string> error = in_isolation(halide_time_limit, [&]() -> std::string {
        try {
            ask();
            return "";
        } catch (const Halide::Error &thrown) {
            return gist_of(thrown);
        }
    });
    BoundsAnswer answer;
    if (error == "") {
        judge(answer, ask(), input, cache, resources);
    } else {
        answer.verdict = BoundsVerdict::no_answer;
        answer.reason =
            error ? "Halide throws: " + *error
                  : "Halide crashes, or takes over " + std::to_string(halide_time_limit.count()) + " s";
    }
    return answer;
}

void find_exact(BoundsReport &report, const BoundsInput &input, AnswerCache &cache, unsigned resources) {
    if (!is_small(input.expr, most_nodes_to_solve) || from_halide(input.expr.type()).is_opaque()) {
        report.why_not_exact = "it is too large, or of a type that has no rules";
        return;
    }
    try {
        const ProblemBuilder builder(input.expr, input.scope);
        if (!builder.has_constant_bounds()) {
            report.why_not_exact = "a variable has symbolic ends, or no range";
            return;
        }
        const ExactHull hull = exact_hull(builder.problem(), cache, resources);
        if (hull.answer == Answer::sat) {
            report.exact = Counterexample::Bounds{hull.range.lo, hull.range.hi};
        } else {
            report.why_not_exact =
                hull.answer == Answer::unsat ? "the expression is never defined" : "Z3 could not tell";
        }
    } catch (const HasNoMeaning &error) {
        report.why_not_exact = error.what();
    }
}

BoundsStep step_of(const Expr &node, std::string_view rule, const Interval &result) {
    const auto text = [](const Bound &bound) -> std::optional<std::string> {
        if (bound.present.is_false()) {
            return std::nullopt;
        }
        return bound.is_constant().is_true() ? bound.range.lo.to_string() : brief(bound.node);
    };
    return {brief(node), std::string(rule), text(result.lo), text(result.hi)};
}

} // namespace

ExitCode run_bounds(const CommonArguments &common, const BoundsArguments &arguments) {
    const BoundsInput input = read_bounds_input(arguments);
    const std::unique_ptr<AnswerCache> cache = open_cache(common);
    const unsigned resources = common.resources != 0 ? common.resources : 10'000'000;

    BoundsReport report{.expression = to_string(input.expr), .type = input.expr.type()};
    const HalideInterval ours = boundsmith::bounds_of_expr_in_scope(
        input.expr, input.scope, {}, false,
        [&](const Expr &node, std::string_view rule, const Interval &result) {
            if (report.steps.size() < most_steps) {
                report.steps.push_back(step_of(node, rule, result));
            } else {
                report.steps_left_out++;
            }
        });
    judge(report.ours, ours, input, *cache, resources);
    report.stock = ask_stock(input, *cache, resources);
    find_exact(report, input, *cache, resources);

    if (common.json) {
        print_json(as_json(report));
    } else {
        print_verdicts(stdout, as_text(report));
    }
    const auto either_is = [&](BoundsVerdict verdict) {
        return report.stock.verdict == verdict || report.ours.verdict == verdict;
    };
    return exit_code(either_is(BoundsVerdict::refuted),
                     either_is(BoundsVerdict::undecided) || either_is(BoundsVerdict::no_answer));
}

} // namespace boundsmith
