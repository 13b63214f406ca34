// The recorder's side of Halide's other analyses of ranges. Such queries come by the thousand, so one is
// recorded only if the two engines answer it differently.
#include "src/interpose/arguments.h"
#include "src/ir/halide_version.h"
#include "src/ir/text.h"
#include "src/ranges/slopes.h"
#include "verifier/recorder/caller.h"
#include "verifier/recorder/query_text.h"
#include "verifier/recorder/range_claims.h"
#include "verifier/recorder/recording.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
namespace claims = range_claims;
using ir::Constants;
using ir::Name;

// One of these fits each query: its name, its answer, and then its arguments.
RangeClaim claim_of(std::string_view /*kind*/, const ConstantInterval &answer, const Expr &expr,
                    Name variable, Constants slopes) {
    return claims::slope(answer, expr, variable, slopes);
}
RangeClaim
claim_of(std::string_view /*kind*/, ir::Monotonic answer, const Expr &expr, Name variable, Constants slopes) {
    return claims::direction(answer, expr, variable, slopes);
}
RangeClaim claim_of(std::string_view /*kind*/, ir::Monotonic answer, const Expr &expr, Name variable,
                    const ir::Scope<ir::Monotonic> &directions) {
    return claims::direction(answer, expr, variable, slopes_towards(directions));
}
RangeClaim claim_of(std::string_view /*kind*/, const ir::SolverResult &answer, const Expr &expr,
                    Name /*variable*/, const ir::Scope<Expr> &definitions) {
    return claims::rearranged(answer.result, expr, definitions);
}
RangeClaim
claim_of(std::string_view kind, const HalideInterval &answer, const Expr &condition, Name variable) {
    return (kind == "solve_for_inner_interval" ? claims::inner_interval : claims::outer_interval)(
        answer, condition, variable);
}
RangeClaim claim_of(std::string_view kind, const Expr &answer, const Expr &condition, ir::InScope scope) {
    return (kind == "and_condition_over_domain" ? claims::for_all : claims::for_any)(
        answer, condition, scope);
}
RangeClaim
claim_of(std::string_view /*kind*/, const ConstantInterval &answer, const Expr &expr, Constants scope,
         ir::ConstantsCache /*cache*/, const ir::FuncValueBounds *funcs = nullptr) {
    // An answer that rests on the values of Funcs claims nothing of the expression alone.
    return claims::constants(funcs != nullptr ? ConstantInterval::everything() : answer, expr, scope);
}
RangeClaim
claim_of(std::string_view /*kind*/, const ir::ModulusRemainder &answer, const Expr &expr,
         const ir::Scope<ir::ModulusRemainder> &scope = ir::Scope<ir::ModulusRemainder>::empty_scope()) {
    return claims::residue(answer, expr, scope);
}

template <class Answer>
bool are_alike(const Answer &a, const Answer &b) {
    if constexpr (std::same_as<Answer, Expr>) {
        return ir::graph_equal(a, b);
    } else if constexpr (std::same_as<Answer, ir::SolverResult>) {
        return are_alike(a.result, b.result) && a.fully_solved == b.fully_solved;
    } else if constexpr (std::same_as<Answer, HalideInterval>) {
        return are_alike(a.min, b.min) && are_alike(a.max, b.max);
    } else {
        return a == b;
    }
}

// A cache would pass one engine's answers to the other.
template <class Argument>
decltype(auto) uncached(const Argument &argument) {
    if constexpr (std::same_as<Argument, ir::ConstantsCache>) {
        return ir::ConstantsCache();
    } else {
        return argument;
    }
}

void add_obligation(Record &record, const std::string &about, const RangeClaim &claimed,
                    const RangeClaim &other) try {
    if (!claimed.expr.defined() && orders().depth == Orders::Depth::check) {
        record.is_looser = other.expr.defined();
        return;
    }
    // An answer that says nothing is still set beside the other, with a claim that always holds.
    const bool has_claim = claimed.expr.defined();
    Obligation obligation = write_obligation(
        has_claim ? claimed.around : std::vector<Enclosure>(), has_claim ? claimed.expr : ir::const_true(),
        claimed.bounds, claimed.bounds, [](const Expr & /*read*/) { return HalideInterval(); });
    obligation.analysis = record.kind;
    record.is_looser = !has_claim;
    record.intervals.push_back({about, record.func, claimed.answer, other.answer});
    record.obligations.push_back(std::move(obligation));
} catch (const Unwritable &) {
    record.obstacle = "it has a type with no rules, or a constant that overflowed";
}

template <auto own>
struct RecordedRange {
    const char *kind;

    template <class... Rest>
    auto operator()(const Expr &expr, const Rest &...rest) const {
        if (stock_is_answering || orders().depth == Orders::Depth::lowerings || !expr.defined()) {
            return ask<own>(stock_is_answering.value_or(orders().stock), expr, rest...);
        }
        const auto stocks = ask<own>(true, expr, uncached(rest)...);
        const auto ours = ask<own>(false, expr, uncached(rest)...);
        if (are_alike(stocks, ours)) {
            return orders().stock ? stocks : ours;
        }
        const ir::ScopedValue<std::optional<bool>> answering(stock_is_answering, false);
        const std::array both{claim_of(kind, ours, expr, rest...), claim_of(kind, stocks, expr, rest...)};
        const auto *variable = argument_of_type<std::string>(rest...);
        const std::string about = to_string(expr) + (variable != nullptr ? ", in " + *variable : "");
        Record record{.kind = kind, .pass = calling_pass(), .func = stage_in(about).func};
        QueryText text;
        text.add(expr);
        for (const Enclosure &entry : both[1].around) {
            text.add(entry.lo);
            text.add(entry.hi);
        }
        record.id = hash_of(record.kind + record.pass + about + both[0].answer + both[1].answer +
                            std::move(text).whole(nullptr));
        if (is_first_sight(record.id) && (is_explained(record) || orders().depth == Orders::Depth::list)) {
            if (is_explained(record)) {
                add_obligation(record, about, both.at(orders().judges_stock ? 1 : 0),
                               both.at(orders().judges_stock ? 0 : 1));
            }
            keep(record);
        }
        return is_for_stock(record.id) ? stocks : ours;
    }
};

} // namespace
} // namespace boundsmith

namespace Halide::Internal {

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define RECORDED(Result, name, parameters, arguments, files)                                                 \
    Result name parameters {                                                                                 \
        return boundsmith::RecordedRange<BOUNDSMITH_OWN(Result, name, parameters)>{#name} arguments;         \
    }
BOUNDSMITH_RANGE_QUERIES(RECORDED)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

} // namespace Halide::Internal
