#include "tools/cli/check_pipeline_report.h"

#include "tools/cli/check_pipeline_finding.h"
#include "tools/cli/check_result.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

Model all_values_of(const PipelineWitness &witness) {
    Model values = witness.symbols;
    for (const PipelineWitness::Content &content : witness.contents) {
        std::vector<std::string> site;
        std::ranges::transform(content.site, std::back_inserter(site), &Num::to_string);
        values[fmt::format("{}({})", content.input, fmt::join(site, ", "))] = content.value;
    }
    return values;
}

Json json_of(const PipelineFault &fault) {
    Json entry{
        {"verdict", fault.is_refuted ? "refuted" : "undecided"},
        {"what", fault.what},
        {"func", fault.func},
        {"pass", fault.pass},
        {"reason", fault.reason},
        {"witness", to_json(fault.witness ? all_values_of(*fault.witness) : Model())},
        {"confirmed", fault.confirmed}};
    if (fault.witness && !fault.witness->values.empty()) {
        const std::vector<Num> &values = fault.witness->values;
        entry["claimed"] = to_json(Counterexample::Bounds{values.at(0), values.at(1)});
        entry["value"] = values.at(2).to_string();
    }
    return entry;
}

std::string text_of(const PipelineFault &fault) {
    std::string text = fmt::format("  {}: {}\n", fault.is_refuted ? "Refuted" : "Undecided", fault.what);
    text += fault.pass.empty() ? fmt::format("    reason    {}\n", fault.reason)
                               : fmt::format("    at fault  {}: {}\n", fault.pass, fault.reason);
    if (!fault.witness) {
        return text;
    }
    text += fmt::format("    witness   {}\n", describe(all_values_of(*fault.witness)));
    if (const std::vector<Num> &values = fault.witness->values; !values.empty()) {
        text += fmt::format("    index     {}, outside [{}, {}]\n", values.at(2).to_string(),
                            values.at(0).to_string(), values.at(1).to_string());
    }
    if (fault.is_refuted) {
        text += fmt::format(
            "    run       {}\n",
            fault.confirmed.empty()
                ? "none could show it; the witness was evaluated exactly"
                : fault.confirmed);
    }
    return text;
}

std::string topics_of(const PipelineProof &proof) {
    constexpr std::array<const char *, topic_names.size()> nouns{
        "needed values were computed", "parallel stores have no race", "flat accesses lie inside",
        "promises are true"};
    std::string text;
    for (size_t i = 0; i < nouns.size(); i++) {
        if (const GoalCount &count = proof.topics.at(i); count.goals > 0) {
            text += fmt::format("  Proved that {} of {} {}.\n", count.proved, count.goals, nouns.at(i));
        }
    }
    return text;
}

std::string text_of(const OverflowRange &overflow) {
    return fmt::format(
        "  Rests on no-overflow: the bounds of {} may overflow for some {}.{}\n", overflow.func,
        overflow.param,
        overflow.safe
            ? fmt::format(" With sizes up to {}, {} is safe in [{}, {}].", ordinary_size, overflow.param,
                          overflow.safe->lo.to_string(), overflow.safe->hi.to_string())
            : "");
}

PipelineProof total_of(const std::vector<CheckedPipeline> &pipelines) {
    PipelineProof total;
    for (const auto &[proof, function, places] : pipelines) {
        total.accesses += proof.accesses;
        total.proved += proof.proved;
        total.refuted += proof.refuted;
        total.faults.insert(total.faults.end(), proof.faults.begin(), proof.faults.end());
    }
    return total;
}

Json counts_of(Json named, const PipelineProof &proof) {
    named.update(
        {{"accesses", proof.accesses},
         {"proved", proof.proved},
         {"refuted", proof.refuted},
         {"undecided", proof.undecided()}});
    return named;
}

std::string counts_of(const PipelineProof &proof) {
    return fmt::format("{} of {} accesses proved, {} refuted, {} undecided", proof.proved, proof.accesses,
                       proof.refuted, proof.undecided());
}

Json json_of(const PipelineProof &proof, const std::string &title) {
    Json entry = counts_of({{"name", proof.name}, {"title", title}}, proof);
    entry.update(
        {{"seconds", proof.seconds},
         {"assumptions", proof.assumptions},
         {"limits", proof.limits},
         {"faults", Json::array()},
         {"overflows", Json::array()},
         {"conditions", Json::array()},
         {"coordinates_up_to", proof.needs_modest_coordinates ? Json(modest_coordinate) : Json()}});
    for (size_t i = 0; i < topic_names.size(); i++) {
        entry["goals"][topic_names.at(i)] = {
            {"goals", proof.topics.at(i).goals}, {"proved", proof.topics.at(i).proved}};
    }
    for (const CallerCondition &condition : proof.conditions) {
        entry["conditions"].push_back(
            {{"name", condition.name},
             {"kind", condition.kind},
             {"what", condition.what},
             {"accepted", condition.is_accepted}});
    }
    for (const PipelineFault &fault : proof.faults) {
        entry["faults"].push_back(json_of(fault));
    }
    for (const OverflowRange &overflow : proof.overflows) {
        entry["overflows"].push_back(
            {{"func", overflow.func},
             {"param", overflow.param},
             {"safe", overflow.safe ? to_json(Counterexample::Bounds{overflow.safe->lo, overflow.safe->hi})
                                    : Json()}});
    }
    return entry;
}

std::string text_of(const PipelineProof &proof, const std::string &title) {
    std::string text =
        fmt::format("\n{}: {} ({:.1f} s)\n{}", title, counts_of(proof), proof.seconds, topics_of(proof));
    text +=
        proof.assumptions.empty() ? "" : fmt::format("  Assumes {}.\n", fmt::join(proof.assumptions, ", "));
    for (const CallerCondition &condition : proof.conditions) {
        text += condition.is_accepted ? "  Accepted: " + condition.what + "\n" : "";
    }
    text += proof.limits.empty()
                ? ""
                : fmt::format("  This holds only for {}.\n", fmt::join(proof.limits, ", and "));
    text += proof.needs_modest_coordinates
                ? "  The proof holds for sizes and coordinates up to a billion.\n"
                : "";
    for (const OverflowRange &overflow : proof.overflows) {
        text += text_of(overflow);
    }
    return text;
}

} // namespace

Json to_json(const Model &values) {
    Json named = Json::object();
    for (const auto &[name, value] : values) {
        named[name] = value.to_string();
    }
    return named;
}

std::string describe(const Model &values) {
    std::vector<std::string> parts;
    for (const auto &[name, value] : values) {
        parts.push_back(name + " = " + value.to_string());
    }
    return parts.empty() ? "any sizes" : fmt::format("{}", fmt::join(parts, ", "));
}

CheckResult result_of_pipelines(const std::vector<CheckedPipeline> &pipelines, bool by_stock) {
    const PipelineProof total = total_of(pipelines);
    CheckResult result{
        {{"summary", counts_of({{"pipelines", pipelines.size()}}, total)}, {"pipelines", Json::array()}}};
    for (const CheckedPipeline &pipeline : pipelines) {
        const findings::Subject &subject = result.subjects.emplace_back(subject_of(pipeline));
        result.json["pipelines"].push_back(json_of(pipeline.proof, subject.title));
        result.summary += text_of(pipeline.proof, subject.title);
        for (const PipelineFault &fault : pipeline.proof.faults) {
            findings::Finding &finding =
                result.findings.emplace_back(finding_of(fault, pipeline, subject, by_stock));
            finding.summary +=
                fault.is_refuted && fault.witness
                    ? ", as for " + describe(all_values_of(*fault.witness))
                    : "";
            finding.detail = text_of(fault);
        }
    }
    const auto refuted = static_cast<size_t>(std::ranges::count_if(total.faults, &PipelineFault::is_refuted));
    result.summary += fmt::format(
        "\nboundsmith: {}: {}; {}\n", counted(pipelines.size(), "pipeline"), counts_of(total),
        counted(refuted, "fault"));
    return result;
}

} // namespace boundsmith
