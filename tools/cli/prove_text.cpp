#include "tools/cli/prove_output.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

std::string table_of(const ProveResult &result) {
    constexpr std::array cells{"ok", "vac", "?", "FAIL"};
    TypeTable table;
    for (const ProvedRow &row : result.rows) {
        if (row.selected) {
            table.set(row.rule, row.type, cells.at(static_cast<size_t>(row.verdict)));
        }
    }
    return table.to_string("rule") +
           "\nok: proved. FAIL: refuted. ?: unknown. vac: vacuous. int, real: "
           "proved once, for every width.\n";
}

// One account for each rule and verdict, since its types mostly fail alike.
std::string failures_of(const ProveResult &result) {
    std::map<std::pair<Verdict, std::string>, std::vector<const ProvedRow *>, std::greater<>> failures;
    for (const ProvedRow &row : result.rows) {
        if (row.verdict != Verdict::proved) {
            failures[{row.verdict, row.rule}].push_back(&row);
        }
    }
    std::string text;
    for (const auto &[key, rows] : failures) {
        const ProvedRow &first = *rows.front();
        text += fmt::format("\n{}: {} at {} is {}{}\n", first.site.to_string(), first.rule, first.type.name(),
                            name_of(first.verdict), first.reason.empty() ? "" : ": " + first.reason);
        text += first.counterexample ? describe(*first.counterexample) : "";
        std::vector<std::string> others;
        std::transform(rows.begin() + 1, rows.end(), std::back_inserter(others), [](const ProvedRow *row) {
            return row->type.name();
        });
        text += others.empty() ? "" : fmt::format("    also at {}\n", fmt::join(others, ", "));
    }
    return text;
}

// A rule is named alone if all of its types use the assumption.
std::vector<std::string> users_of(const Assumption &assumption, const ProveResult &result) {
    std::map<std::string, std::vector<std::string>> types;
    std::map<std::string, size_t> rows;
    for (const ProvedRow &row : result.rows) {
        rows[row.rule] += row.selected ? 1 : 0;
        if (row.selected && row.assumptions.contains(assumption.name)) {
            types[row.rule].push_back(short_name(row.type));
        }
    }
    std::vector<std::string> users;
    users.reserve(types.size());
    for (const auto &[rule, its] : types) {
        users.push_back(its.size() == rows[rule] ? rule : fmt::format("{} ({})", rule, fmt::join(its, " ")));
    }
    return users;
}

std::string assumptions_of(const ProveResult &result) {
    std::string text;
    for (const Assumption *assumption : assumptions::all) {
        const std::vector<std::string> users = users_of(*assumption, result);
        if (!users.empty()) {
            const std::string_view enforcement = assumption->enforcement;
            text += fmt::format("\nAssumed: {}. {}\n", assumption->name, assumption->statement);
            text += enforcement.empty() ? "" : fmt::format("Enforced: {}\n", enforcement);
            text += word_list(users, 4);
        }
    }
    text += "\nNothing enforces these, so a pipeline that breaks one can still stray:\n";
    for (const Assumption *assumption : assumptions::all) {
        if (assumption->enforcement.empty()) {
            text += fmt::format("    {}: {}\n", assumption->name, assumption->statement);
        }
    }
    return text;
}

std::string recheck_of(const Cvc5Recheck &recheck) {
    std::string text;
    for (const auto &[goal, count] : recheck.disagreed) {
        text += fmt::format("cvc5 DISAGREES with Z3 on {} of {}\n", count, goal);
    }
    for (const auto &[goal, count] : recheck.undecided) {
        text += fmt::format("cvc5 could not decide {} of {}\n", count, goal);
    }
    return text + fmt::format("cvc5 {}: {} agreed, {} disagreed, {} undecided.\n", recheck.version,
                              recheck.agreed, total_of(recheck.disagreed), total_of(recheck.undecided));
}

std::string mutants_of(const ProveResult &result, const std::vector<Mutant> &mutants) {
    std::string text;
    for (const Mutant &mutant : mutants) {
        if (mutant.fate == Fate::undecided || mutant.fate == Fate::missed) {
            text += fmt::format(
                "Mutant {}: {}, with {}\n", name_of(mutant.fate), mutant.goal, mutant.mutation.describe());
        }
    }
    return text +
           fmt::format("{}: {} refuted, {} shown sound, {} undecided, {} missed.\n",
                       counted(mutants.size(), "mutant"), result.count(Fate::refuted),
                       result.count(Fate::sound), result.count(Fate::undecided), result.count(Fate::missed));
}

} // namespace

std::string as_text(const ProveResult &result) {
    std::string text = table_of(result) + assumptions_of(result) + failures_of(result) + '\n';
    text += result.recheck != nullptr ? recheck_of(*result.recheck) : "";
    text += result.mutants ? mutants_of(result, *result.mutants) : "";
    const auto supporting = std::count_if(result.rows.begin(), result.rows.end(), [](const ProvedRow &row) {
        return !row.selected;
    });
    text +=
        supporting == 0 ? "" : fmt::format("These rest on {} more, which were checked too.\n", supporting);
    return text +
           fmt::format(
               "{} proved, {} refuted, {} unknown, {} vacuous. Z3 {} solved {} queries and "
               "recalled {}, in {:.1f} s.\n",
               result.count(Verdict::proved), result.count(Verdict::refuted), result.count(Verdict::unknown),
               result.count(Verdict::vacuous), solver_version(), result.solved, result.recalled,
               result.seconds);
}

} // namespace boundsmith
