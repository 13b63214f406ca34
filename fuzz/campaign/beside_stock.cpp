#include "fuzz/campaign/beside_stock.h"

#include "fuzz/oracle/compile_only.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

// A lowering is slow if it takes longer than both of these.
constexpr double least_slow_seconds = 0.25;
constexpr double most_times_stock = 3;

bool needs_stock(const Outcome &own, bool compiles_only) {
    if (own.symptom == Symptom::not_compiled) {
        return !own.is_for_wrapping;
    }
    const auto is_unexcused = [](const Rejection &rejection) {
        return !is_overflow_of_bounds(rejection.error);
    };
    return own.is_finding() ? compiles_only : std::ranges::any_of(own.rejections, is_unexcused);
}

void compare_with_stock(Outcome &own, const Outcome &stock, bool compiles_only) {
    if (stock.symptom != Symptom::none) {
        own.symptom = compiles_only ? Symptom::not_compiled : own.symptom;
        return;
    }
    if (own.symptom == Symptom::not_compiled) {
        own.symptom = Symptom::refused;
        own.run = stock.passed_runs.empty() ? 0 : stock.passed_runs.front();
    }
    for (const auto &[run, error] : own.rejections) {
        if (!is_overflow_of_bounds(error) && std::ranges::count(stock.passed_runs, run) > 0) {
            own.symptom = Symptom::rejected;
            own.gist = generalized(error);
            own.detail = error;
            own.run = run;
            return;
        }
    }
}

// Nothing, if it is not lowered.
std::optional<double> seconds_to_lower(Examiner &examiner, const Case &tried, const Setting &setting) {
    const Request request{
        .kind = Request::Kind::time_lowering, .stock = setting.stock, .target = setting.target};
    const Outcome outcome = examiner.ask_about(request, tried).outcomes.at(0);
    return outcome.symptom == Symptom::none ? std::optional(outcome.lowering_seconds) : std::nullopt;
}

void mark_as_slow(Outcome &own, std::string detail) {
    own.symptom = Symptom::slow_lowering;
    own.gist = name_of(own.symptom);
    own.detail = std::move(detail);
}

// It was cut off, so it would have taken at least its time.
void compare_a_hang(Examiner &examiner, const Case &tried, const std::string &target, Outcome &own) {
    const std::optional<double> stocks = seconds_to_lower(examiner, tried, {true, target});
    if (stocks && own.lowering_seconds > most_times_stock * *stocks) {
        mark_as_slow(own, fmt::format("{}, where stock takes {:.2f} s", own.detail, *stocks));
    } else if (stocks) {
        own = {Symptom::not_run, "slow to lower with either engine"};
    }
}

// The first time was taken while coverage was counted, so it is only a hint. Load only adds time, so the
// engine's least is held against stock's most.
void compare_times(Examiner &examiner, const Case &tried, const std::string &target, Outcome &own) {
    double seconds = own.lowering_seconds;
    double stocks = 0;
    for (int round = 0; round < 2; round++) {
        const std::optional<double> again = seconds_to_lower(examiner, tried, {true, target});
        if (!again) {
            return;
        }
        stocks = std::max(stocks, *again);
        const double limit = std::max(least_slow_seconds, most_times_stock * stocks);
        if (seconds > limit) {
            seconds = std::min(seconds, seconds_to_lower(examiner, tried, {false, target}).value_or(seconds));
        }
        if (seconds <= limit) {
            return;
        }
    }
    mark_as_slow(own, fmt::format("lowering takes {:.2f} s, and {:.2f} s with stock", seconds, stocks));
}

} // namespace

std::vector<Outcome>
judge_beside_stock(Examiner &examiner, const std::vector<Case> &cases, const Setting &setting, Reply *seen) {
    std::vector<Outcome> outcomes = examiner.judge(cases, setting, seen);
    if (setting.stock) {
        return outcomes;
    }
    const bool compiles_only = is_compile_only(setting.target);
    std::vector<Case> doubted;
    std::vector<Outcome *> theirs;
    for (size_t i = 0; i < cases.size(); i++) {
        Outcome &own = outcomes[i];
        if (!std::holds_alternative<PipelineCase>(cases[i])) {
            continue;
        }
        if (own.gist == "hang while lowering") {
            compare_a_hang(examiner, cases[i], setting.target, own);
        } else if (!own.is_finding() && own.symptom != Symptom::not_compiled &&
                   !std::get<PipelineCase>(cases[i]).is_sanitized &&
                   own.lowering_seconds > least_slow_seconds) {
            compare_times(examiner, cases[i], setting.target, own);
        }
        if (own.symptom != Symptom::slow_lowering && needs_stock(own, compiles_only)) {
            doubted.push_back(cases[i]);
            theirs.push_back(&own);
        }
    }
    const std::vector<Outcome> stocks = examiner.judge(doubted, {true, setting.target}, nullptr);
    for (size_t i = 0; i < stocks.size(); i++) {
        compare_with_stock(*theirs[i], stocks[i], compiles_only);
    }
    return outcomes;
}

} // namespace boundsmith::fuzz
