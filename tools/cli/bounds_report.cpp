#include "tools/cli/bounds_report.h"

#include "tools/cli/setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace boundsmith {
namespace {

using BoundsVerdict = BoundsAnswer::BoundsVerdict;

std::string_view name_of(BoundsVerdict verdict) {
    constexpr std::array names{"holds", "refuted", "undecided", "no answer"};
    return names.at(static_cast<size_t>(verdict));
}

std::string name_of(Halide::Type type) {
    std::ostringstream text;
    text << type;
    return text.str();
}

template <class HasBounds>
std::string interval_text(const HasBounds &bounds) {
    return fmt::format("[{}, {}]", bounds.min.value_or("-inf"), bounds.max.value_or("inf"));
}

template <class HasBounds>
Json interval_json(const HasBounds &bounds) {
    return {{"min", bounds.min ? Json(*bounds.min) : Json()},
            {"max", bounds.max ? Json(*bounds.max) : Json()}};
}

std::string answer_text(std::string_view whose, const BoundsAnswer &answer) {
    return fmt::format(
        "{}  {}{}{}\n{}", whose,
        answer.verdict == BoundsVerdict::no_answer ? "" : interval_text(answer) + "  ",
        name_of(answer.verdict), answer.reason.empty() ? "" : ": " + answer.reason,
        answer.counterexample ? describe(*answer.counterexample) : "");
}

Json answer_json(const BoundsAnswer &answer) {
    Json json = interval_json(answer);
    json.update({{"verdict", name_of(answer.verdict)},
                 {"reason", answer.reason},
                 {"counterexample", to_json(answer.counterexample)}});
    return json;
}

} // namespace

std::string as_text(const BoundsReport &report) {
    std::string text = fmt::format("{} : {}\n\n", report.expression, name_of(report.type));
    text += answer_text("stock", report.stock) + answer_text("ours ", report.ours);
    text +=
        report.exact
            ? fmt::format(
                  "exact  {}{}\n", to_string(*report.exact), report.type.is_float() ? "  over the reals" : "")
            : fmt::format("exact  not found: {}\n", report.why_not_exact);
    size_t width = 0;
    for (const BoundsStep &step : report.steps) {
        width = std::max(width, step.rule.size());
    }
    text += report.steps.empty() ? "" : "\nOur steps:\n";
    for (const BoundsStep &step : report.steps) {
        text += fmt::format("  {:<{}}  {} in {}\n", step.rule, width, step.node, interval_text(step));
    }
    return text + (report.steps_left_out == 0 ? "" : fmt::format("  and {} more\n", report.steps_left_out));
}

Json as_json(const BoundsReport &report) {
    Json steps = Json::array();
    for (const BoundsStep &step : report.steps) {
        steps.push_back({{"rule", step.rule}, {"expression", step.node}});
        steps.back().update(interval_json(step));
    }
    return {
        {"format", 1},
        {"halide", halide_version()},
        {"expression", report.expression},
        {"type", name_of(report.type)},
        {"stock", answer_json(report.stock)},
        {"ours", answer_json(report.ours)},
        {"exact", report.exact ? to_json(*report.exact) : Json()},
        {"why_not_exact", report.why_not_exact},
        {"steps", steps},
        {"steps_left_out", report.steps_left_out}};
}

} // namespace boundsmith
