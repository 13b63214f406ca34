#include "tools/cli/check_output.h"

#include "tools/cli/colour.h"
#include "tools/cli/setup.h"
#include "tools/findings/junit.h"
#include "tools/findings/sarif.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

using findings::Finding;
using State = Finding::State;

Json json_of(const Finding &finding) {
    constexpr std::array states{"new", "in the baseline", "suppressed"};
    Json entry{
        {"kind", finding.kind->name},
        {"verdict", finding.is_refuted ? "refuted" : "undecided"},
        {"state", states.at(static_cast<size_t>(finding.state))},
        {"pipeline", finding.pipeline},
        {"func", finding.func},
        {"summary", finding.summary},
        {"fix", finding.fix},
        {"fingerprint", finding.fingerprint}};
    if (!finding.place.file.empty()) {
        entry.update({{"file", finding.place.file}, {"line", finding.place.line}});
    }
    if (finding.state == State::suppressed) {
        entry["reason"] = finding.reason_to_suppress;
    }
    return entry;
}

size_t count_in(const CheckResult &result, State state) {
    return static_cast<size_t>(std::ranges::count(result.findings, state, &Finding::state));
}

bool is_whole(const CheckResult &result) {
    return std::ranges::all_of(result.findings, &Finding::can_be_accepted);
}

} // namespace

CheckOutput::CheckOutput(const CheckArguments &arguments, const findings::ProjectSettings &settings)
    : arguments_(arguments), settings_(settings) {
    for (const auto &[flag, file] :
         {std::pair("--junit", &arguments.junit),
          {"--sarif", &arguments.sarif},
          {"--write-baseline", &arguments.new_baseline}}) {
        need_a_place_for(flag, *file);
    }
    if (!arguments.new_baseline.empty()) {
        baseline_ =
            std::filesystem::exists(arguments.new_baseline)
                ? findings::Baseline(arguments.new_baseline)
                : baseline_;
    } else if (!settings.baseline.empty()) {
        baseline_ = findings::Baseline(settings.baseline);
    }
}

std::string
CheckOutput::text_of(const CheckResult &result, std::span<const findings::Baseline::Entry> stale) const {
    constexpr size_t most_shown = 20;
    std::string text;
    size_t shown = 0;
    bool lacks_a_place = false;
    for (const Finding &finding : result.findings) {
        if (finding.state == State::is_new && (shown++ < most_shown || !finding.can_be_accepted())) {
            text += "\n" + describe(finding);
            lacks_a_place = lacks_a_place || (finding.place.file.empty() && finding.can_be_accepted());
        }
    }
    text +=
        shown > most_shown ? fmt::format("\nThere are {} findings in all, which --json lists.\n", shown) : "";
    text += (lacks_a_place ? fmt::format("\n{}\n", how_to_get_places) : "") + result.summary;
    if (const std::vector<std::string> limits = settings_.supported.describe();
        !arguments_.pipeline && !limits.empty()) {
        text += fmt::format("boundsmith: this holds only for {}\n", fmt::join(limits, ", and "));
    }
    if (count_in(result, State::is_new) < result.findings.size()) {
        text += fmt::format(
            "boundsmith: {}: {} new, {} in the baseline, {} suppressed\n",
            counted(result.findings.size(), "finding"), count_in(result, State::is_new),
            count_in(result, State::in_the_baseline), count_in(result, State::suppressed));
    }
    for (const findings::Baseline::Entry &entry : stale) {
        text += fmt::format("boundsmith: stale in the baseline, and no longer found: {} of {}{}\n",
                            entry.kind, entry.func, entry.file.empty() ? "" : " in " + entry.file);
    }
    return text;
}

// A part of the findings would push the rest out of it.
void CheckOutput::write_baseline(CheckResult &result) {
    if (!is_whole(result)) {
        result.summary += "boundsmith: the baseline is not written, since the check did not finish\n";
        return;
    }
    baseline_.replace(result.findings, result.subjects, settings_.root);
    write_file(arguments_.new_baseline, baseline_.to_text());
    result.summary += "boundsmith: wrote the baseline " + arguments_.new_baseline + "\n";
}

ExitCode CheckOutput::give(CheckResult result, bool as_json, double seconds) {
    give_fingerprints(result.findings);
    std::ranges::stable_partition(result.findings, &Finding::is_refuted);
    settings_.suppress(result.findings);
    if (!arguments_.new_baseline.empty()) {
        write_baseline(result);
    }
    baseline_.mark(result.findings);
    const std::vector<findings::Baseline::Entry> stale =
        is_whole(result) ? baseline_.stale(result.findings, result.subjects)
                         : std::vector<findings::Baseline::Entry>();
    if (as_json) {
        result.json.update(
            {{"limits", settings_.supported.describe()},
             {"findings", Json::array()},
             {"stale", Json::array()}});
        for (const Finding &finding : result.findings) {
            result.json["findings"].push_back(json_of(finding));
        }
        for (const findings::Baseline::Entry &entry : stale) {
            result.json["stale"].push_back(entry.fingerprint);
        }
        print_json(result.json);
    } else {
        print_verdicts(stderr, text_of(result, stale));
    }
    if (!arguments_.junit.empty()) {
        write_file(arguments_.junit,
                   as_junit("boundsmith check",
                            test_cases_of(result.findings, result.subjects, settings_.root), seconds));
    }
    if (!arguments_.sarif.empty()) {
        write_file(arguments_.sarif, as_sarif(result.findings, settings_.root, BOUNDSMITH_VERSION));
    }
    const auto is_a_new_fault = [](const Finding &finding) {
        return finding.state == State::is_new && finding.is_refuted;
    };
    return exit_code(
        std::ranges::any_of(result.findings, is_a_new_fault), count_in(result, State::is_new) > 0);
}

} // namespace boundsmith
