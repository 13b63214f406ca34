#include "tools/cli/check_pipeline_finding.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

std::pair<const findings::Kind *, std::string> harm_in_words(const PipelineFault &fault) {
    namespace kinds = findings::kinds;
    const std::string &func = fault.func;
    const bool has_a_user =
        fault.culprit.accessed == func && !fault.culprit.func.empty() && fault.culprit.func != func;
    const std::string user = has_a_user ? fault.culprit.func : "the pipeline";
    switch (fault.harm) {
    case Harm::stray_access:
        return {&kinds::stray_access, fmt::format("{} can access memory outside {}", user, func)};
    case Harm::uncomputed_value:
        return {&kinds::uncomputed_value, fmt::format("{} can use garbage for a value of {}", user, func)};
    case Harm::race:
        return {&kinds::race, "a parallel loop can race on " + func};
    case Harm::false_promise:
        return {&kinds::false_promise, "a promise about an index of " + func + " can be false"};
    case Harm::failing_check:
        return {&kinds::failing_check, "the pipeline always stops at a check on " + func};
    case Harm::caller_condition:
        return {&kinds::caller_condition, ""};
    case Harm::unfinished:
        return {&kinds::unfinished, ""};
    default:
        return {&kinds::wrong_lowering, "it can be false that " + fault.what};
    }
}

std::string fix_for(const PipelineFault &fault, bool by_stock) {
    static const std::map<std::string, std::string> users_own{
        {"the promise", "use clamp in place of unsafe_promise_clamped, or promise a wider range."},
        {"the index", "clamp the index after it has become an integer."},
        {"the schedule", "make the update atomic(), use rfactor, or make the loop serial."},
        {"the pipeline", "make the fold or the bound large enough for the region that is needed."}};
    if (fault.harm == Harm::caller_condition) {
        return fmt::format(
            "if every caller meets it, pass --assume {}, or add that name to `assume` in boundsmith.toml.",
            fault.func);
    }
    if (fault.harm == Harm::unfinished) {
        return "";
    }
    if (!fault.is_refuted) {
        return "raise --rlimit, or give the sizes and Params that you support in boundsmith.toml.";
    }
    if (users_own.contains(fault.pass)) {
        return users_own.at(fault.pass);
    }
    const char *way_round =
        fault.harm == Harm::stray_access && fault.culprit.directives.empty()
            ? "clamp the index"
            : "change what this line does";
    return by_stock ? fmt::format("try the engine (--engine verified, and boundsmith run), or {}.", way_round)
                    : fmt::format("{}. If the program is right, please report this.", way_round);
}

} // namespace

findings::Subject subject_of(const CheckedPipeline &pipeline) {
    const PipelineProof &proof = pipeline.proof;
    const SourceLine place = pipeline.places.find({proof.name});
    // The JIT calls a function after its output, with an underscore for each letter that C would not take.
    const bool is_the_outputs = std::ranges::equal(pipeline.function, proof.name, [](char ours, char its) {
        return ours == its || ours == '_';
    });
    const std::string name = is_the_outputs || pipeline.function.empty() ? proof.name : pipeline.function;
    if (findings::is_made_up(name) && !place.file.empty()) {
        return {"the pipeline at " + findings::to_string(place), findings::identity_of(place), place,
                proof.seconds};
    }
    // Many functions have an output called "out".
    const std::string file =
        place.file.empty() ? "" : " in " + std::filesystem::path(place.file).filename().string();
    return {name.substr(0, name.find('$')), findings::without_numbering(name) + file, place, proof.seconds};
}

findings::Finding finding_of(const PipelineFault &fault, const CheckedPipeline &pipeline,
                             const findings::Subject &subject, bool by_stock) {
    const auto [kind, harm] = harm_in_words(fault);
    const bool has_a_culprit = !fault.culprit.func.empty() || !fault.culprit.accessed.empty();
    const SourceLine place = pipeline.places.find(has_a_culprit ? fault.culprit : Culprit{fault.func});
    return {
        .kind = kind,
        .is_refuted = fault.is_refuted,
        .pipeline = subject.title,
        .pipeline_key = subject.key,
        .func = fault.func,
        .place = place.file.empty() ? subject.place : place,
        .summary =
            fault.is_refuted                       ? harm
            : fault.harm == Harm::caller_condition ? "nothing checks that " + fault.what
            : fault.harm == Harm::unfinished
                ? subject.title + " is undecided: " + fault.reason
                : "could not prove that " + fault.what,
        .fix = fix_for(fault, by_stock)};
}

} // namespace boundsmith
