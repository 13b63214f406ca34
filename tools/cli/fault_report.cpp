#include "tools/cli/fault_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

std::string brief(const std::string &text) {
    constexpr size_t longest = 300;
    return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

} // namespace

std::string place_of(const Record &query) {
    return query.pass + (query.func.empty() ? "" : ", for " + query.func) +
           (query.kind == query.pass || query.kind == pass_kind ? "" : " (" + query.kind + ")");
}

Json to_json(const Record &query, const IntervalVerdict &verdict) {
    Json fields{
        {"pass", query.pass},
        {"query", query.kind},
        {"func", verdict.interval.func},
        {"about", verdict.interval.about},
        {"claimed", verdict.interval.claimed},
        {"other", verdict.interval.other},
        {"can_harm", verdict.interval.can_harm}};
    if (!verdict.interval.place.file.empty()) {
        fields.update({{"file", verdict.interval.place.file}, {"line", verdict.interval.place.line}});
    }
    if (verdict.fault) {
        fields["operator"] = verdict.fault->operator_name;
        fields["operands"] = verdict.fault->operands;
        fields["counterexample"] = to_json(std::optional(verdict.fault->example));
        fields["sound"] = verdict.fault->is_of_bounds ? verdict.fault->sound : verdict.interval.other;
        fields["unusual"] = verdict.fault->unusual;
    } else if (!verdict.reason.empty()) {
        fields["reason"] = verdict.reason;
    }
    return fields;
}

std::string describe(const IntervalVerdict &verdict, bool by_stock) {
    std::string text = fmt::format(
        "  {}\n    {:<10} {}\n    {:<10} {}\n", brief(verdict.interval.about), by_stock ? "stock" : "ours",
        brief(verdict.interval.claimed), by_stock ? "ours" : "stock", brief(verdict.interval.other));
    if (!verdict.fault) {
        return text + (verdict.reason.empty() ? "" : "    Undecided: " + verdict.reason + "\n");
    }
    const Fault &fault = *verdict.fault;
    Counterexample example = fault.example;
    example.expression = brief(example.expression);
    example.claimed_as = brief(example.claimed_as);
    text += fmt::format("  At fault: {}\n{}", fault.operator_name, describe(example));
    for (const std::string &operand : fault.operands) {
        text += fmt::format("    operand    {}\n", brief(operand));
    }
    if (fault.is_of_bounds) {
        text += fmt::format("    {:<10} {}\n", by_stock ? "sound" : "stock", brief(fault.sound));
    }
    return text +
           (fault.unusual.empty()
                ? ""
                : fmt::format("    The witness needs {}, which you may never pass.\n",
                              fmt::join(fault.unusual, ", ")));
}

} // namespace boundsmith
