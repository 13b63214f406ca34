#include "tools/cli/prove_output.h"
#include "tools/cli/setup.h"

#include <nlohmann/json.hpp>

namespace boundsmith {
namespace {

Json query_json(const std::optional<SampleQuery> &query) {
    if (!query) {
        return {};
    }
    return {{"goal", query->goal},
            {"answer", name_of(query->evidence.answer)},
            {"smtlib", query->evidence.smtlib}};
}

Json row_json(const ProvedRow &row) {
    return {
        {"rule", row.rule},
        {"type", row.type.name()},
        {"verdict", name_of(row.verdict)},
        {"reason", row.reason},
        {"counterexample", to_json(row.counterexample)},
        {"file", row.site.file},
        {"line", row.site.line},
        {"signatures", row.signatures},
        {"assumptions", row.assumptions},
        {"relies_on", row.relies_on},
        {"paths", row.paths},
        {"queries", row.queries},
        {"seconds", row.seconds},
        {"query", query_json(row.query)}};
}

Json mutants_json(const ProveResult &result, const std::vector<Mutant> &mutants) {
    Json json;
    for (const Fate fate : {Fate::refuted, Fate::sound, Fate::undecided, Fate::missed}) {
        json[std::string(name_of(fate))] = result.count(fate);
    }
    Json &rows = json["rows"] = Json::array();
    for (const Mutant &mutant : mutants) {
        rows.push_back(
            {{"rule", mutant.rule->name},
             {"at", mutant.rule->site.to_string()},
             {"mutation", mutant.mutation.describe()},
             {"fate", name_of(mutant.fate)}});
    }
    return json;
}

} // namespace

Json as_json(const ProveResult &result) {
    Json json{{"format", 1}, {"halide", halide_version()}, {"z3", solver_version()}};
    for (const Verdict verdict : {Verdict::proved, Verdict::refuted, Verdict::unknown, Verdict::vacuous}) {
        json["summary"][std::string(name_of(verdict))] = result.count(verdict);
    }
    json["summary"].update(
        {{"solved", result.solved}, {"recalled", result.recalled}, {"seconds", result.seconds}});
    for (const Assumption *assumption : assumptions::all) {
        json["assumptions"][std::string(assumption->name)] = assumption->statement;
        if (!assumption->enforcement.empty()) {
            json["enforced"][std::string(assumption->name)] = assumption->enforcement;
        }
    }
    json["rows"] = Json::array();
    json["supporting"] = Json::array();
    for (const ProvedRow &row : result.rows) {
        json[row.selected ? "rows" : "supporting"].push_back(row_json(row));
    }
    if (result.recheck != nullptr) {
        json["recheck"] = {
            {"cvc5", result.recheck->version},
            {"agreed", result.recheck->agreed},
            {"disagreed", total_of(result.recheck->disagreed)},
            {"undecided", total_of(result.recheck->undecided)}};
    }
    if (result.mutants) {
        json["mutants"] = mutants_json(result, *result.mutants);
    }
    return json;
}

} // namespace boundsmith
