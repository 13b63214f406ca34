#include "tools/report/page.h"

#include "tools/report/carried_files.h"
#include "verifier/audit/probes.h"
#include "verifier/audit/tightness.h"
#include "verifier/smt/facts.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith::report {
namespace {

using nlohmann::json;

constexpr size_t cases_per_signature = 50;
// All of any two 8-bit operands. The few larger cases would take most of the time.
constexpr double most_inputs = 65536;

json tightness_json(unsigned jobs) {
    json operators = json::array();
    for (const auto &[name, tally] : measure_tightness(cases_per_signature, jobs, most_inputs)) {
        operators.push_back(
            {{"name", name},
             {"cases", tally.cases},
             {"ours_exact", tally.ours_exact},
             {"ours_unsound", tally.ours_unsound},
             {"ours_looser", tally.ours_looser},
             {"stock_exact", tally.stock_exact},
             {"stock_unsound", tally.stock_unsound}});
    }
    return {{"cases_per_signature", cases_per_signature}, {"operators", operators}};
}

// Where each rule is in the source that this program carries, which a result from another release cannot say.
json rules_json() {
    json rules = json::object();
    const auto add = [&](const std::string &name, const Site &site) {
        rules[name]["file"] = site.file;
        rules[name]["lines"].push_back(site.line);
    };
    for (const Rule *rule : Rule::all()) {
        add(rule->name, rule->site);
    }
    for (const Fact &fact : facts()) {
        add(fact.name, fact.site);
    }
    for (const Probe &probe : probes()) {
        rules.at(probe.name)["is_operator"] = true;
    }
    return rules;
}

json data_of(const std::vector<Result> &results, const std::string &version, unsigned jobs) {
    json data{{"version", version}, {"rules", rules_json()}, {"tightness", tightness_json(jobs)}};
    for (const auto &[path, text] : carried_files) {
        if (path.ends_with(".cpp")) {
            data["sources"][std::string(path)] = std::string(text);
        }
    }
    for (const Result &result : results) {
        json &added = data["results"].emplace_back(*result.content);
        added["name"] = result.name;
        added["kind"] = result.kind;
    }
    return data;
}

// With no "<" in it, nothing in the data can end its element or open a comment.
std::string as_script_data(const json &data) {
    std::string escaped;
    for (const char letter : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
        if (letter == '<') {
            escaped += "\\u003c";
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

std::string all_scripts() {
    std::string scripts;
    for (const auto &[path, text] : carried_files) {
        scripts += path.ends_with(".js") ? text : "";
    }
    return scripts;
}

} // namespace

std::string page_of(std::vector<Result> results, const std::string &version, unsigned jobs) {
    std::ranges::sort(results, [](const Result &a, const Result &b) {
        return std::tie(a.name, *a.content) < std::tie(b.name, *b.content);
    });
    return fmt::format(
        fmt::runtime(carried_files.at("tools/report/page/page.html")),
        fmt::arg("style", carried_files.at("tools/report/page/page.css")),
        fmt::arg("data", as_script_data(data_of(results, version, jobs))),
        fmt::arg("scripts", all_scripts()));
}

} // namespace boundsmith::report
