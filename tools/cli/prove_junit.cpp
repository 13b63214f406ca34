#include "tools/cli/prove_output.h"
#include "tools/findings/junit.h"

namespace boundsmith {

std::string as_junit(const ProveResult &result) {
    using findings::result_of;
    std::vector<findings::TestCase> cases;
    for (const ProvedRow &row : result.rows) {
        if (row.selected || row.verdict != Verdict::proved) {
            cases.push_back(
                {row.rule,
                 row.type.name(),
                 {row.site.file, static_cast<int>(row.site.line)},
                 result_of(row.verdict == Verdict::refuted, row.verdict != Verdict::proved),
                 std::string(name_of(row.verdict)),
                 row.counterexample ? describe(*row.counterexample) : row.reason,
                 row.seconds});
        }
    }
    if (result.recheck != nullptr) {
        for (const auto &[goal, count] : result.recheck->disagreed) {
            cases.push_back(
                {"recheck", goal, {}, findings::TestCase::Result::failure, "cvc5 disagrees with Z3"});
        }
    }
    for (const Mutant &mutant : result.mutants.value_or(std::vector<Mutant>())) {
        if (mutant.fate == Fate::missed || mutant.fate == Fate::undecided) {
            cases.push_back(
                {"mutants",
                 mutant.goal,
                 {},
                 result_of(mutant.fate == Fate::missed, true),
                 std::string(name_of(mutant.fate)),
                 mutant.mutation.describe()});
        }
    }
    return findings::as_junit("boundsmith prove", cases, result.seconds);
}

} // namespace boundsmith
