#include "tools/cli/changes_report.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

const char *name_of(Change change) {
    return change_names.at(static_cast<size_t>(change));
}

std::string name_of(const AuditedHalide &halide) {
    return "Halide " + halide.version + (halide.folder.empty() ? "" : " in " + halide.folder);
}

std::string evidence_for(const RuleChange &found) {
    return found.witness ? describe(*found.witness) : found.error.empty() ? "" : "    " + found.error + "\n";
}

} // namespace

bool has_a_regression(const Changes &changes) {
    return std::ranges::any_of(changes.found, &RuleChange::is_a_regression);
}

bool has_an_undecided_change(const Changes &changes) {
    return std::ranges::count(changes.found, Change::undecided, &RuleChange::change) > 0;
}

// One witness for each operator and kind of change. --json has one for each type.
std::string changes_as_text(const Changes &changes, const AuditedHalide &later, const AuditedHalide &earlier,
                            double seconds) {
    constexpr std::array verbs{
        "became unsound",
        "now makes Halide fail",
        "has changed, and is undecided",
        "became unsound outside Halide's contract",
        "was mended",
        "was partly mended",
        "got looser",
        "got tighter"};
    std::map<std::pair<Change, std::string>, std::vector<const RuleChange *>> by_operator;
    for (const RuleChange &found : changes.found) {
        by_operator[{found.change, found.op}].push_back(&found);
    }
    std::string text;
    std::map<Change, size_t> counts;
    for (const auto &[key, rows] : by_operator) {
        std::vector<std::string> types;
        std::ranges::transform(rows, std::back_inserter(types), [](const RuleChange *row) {
            return row->type.name();
        });
        const bool was_wrong = key.first == Change::mended || key.first == Change::partly_mended;
        text += fmt::format(
            "{} {} at {}{}\n{}\n", key.second, verbs.at(static_cast<size_t>(key.first)),
            fmt::join(types, ", "), was_wrong ? ". Before:" : "", evidence_for(*rows.front()));
        counts[key.first]++;
    }
    if (!changes.not_compared.empty()) {
        text += fmt::format("Only one of the two has:\n{}\n",
                            word_list({changes.not_compared.begin(), changes.not_compared.end()}, 4));
    }
    std::vector<std::string> tally;
    std::ranges::transform(counts, std::back_inserter(tally), [](const auto &entry) {
        return fmt::format("{} {}", entry.second, name_of(entry.first));
    });
    return text +
           fmt::format(
               "{}, against {}: {}.\nRules: {}. Of {} of rule and type, {} answer differently ({:.1f} s).\n",
               name_of(later), name_of(earlier),
               has_a_regression(changes) ? "a regression"
               : has_an_undecided_change(changes)
                   ? "undecided"
                   : "no regression",
               tally.empty() ? "none changed" : fmt::format("{}", fmt::join(tally, ", ")),
               counted(changes.compared, "pair"), changes.differing, seconds);
}

Json changes_as_json(const Changes &changes, const AuditedHalide &later, const AuditedHalide &earlier) {
    Json json{
        {"format", 1},
        {"halide", later.version},
        {"against", earlier.version},
        {"compared", changes.compared},
        {"differing", changes.differing},
        {"not_compared", changes.not_compared},
        {"changes", Json::array()}};
    for (const RuleChange &found : changes.found) {
        json["changes"].push_back(
            {{"rule", found.op},
             {"type", found.type.name()},
             {"change", name_of(found.change)},
             {"regression", found.is_a_regression()},
             {"witness", to_json(found.witness)},
             {"halide_error", found.error}});
    }
    return json;
}

std::vector<findings::TestCase> changes_as_test_cases(const Changes &changes) {
    std::vector<findings::TestCase> cases;
    std::ranges::transform(changes.found, std::back_inserter(cases), [](const RuleChange &found) {
        return findings::TestCase{
            found.op,
            found.type.name() + " " + name_of(found.change),
            {},
            findings::result_of(found.is_a_regression(), found.change == Change::undecided),
            name_of(found.change),
            evidence_for(found)};
    });
    if (cases.empty()) {
        cases.push_back({"all rules", "unchanged", {}, findings::result_of(false, false), "", ""});
    }
    return cases;
}

} // namespace boundsmith
