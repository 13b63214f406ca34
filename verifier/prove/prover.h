// Proves a selection of rules, and everything that their proofs rely on.
#pragma once

#include "verifier/eval/counterexample.h"
#include "verifier/prove/proof.h"
#include "verifier/prove/selection.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

// All of a run's queries come to over 100 MB, so a row keeps one.
struct SampleQuery {
    std::string goal;
    Evidence evidence;
};

// One rule at one type, over all of its signatures and layers there.
struct ProvedRow {
    std::string rule;
    Type type;
    // False for a rule that was proved only because another relies on it.
    bool selected = false;
    // It is `proved` only if everything that it relies on is.
    Verdict verdict = Verdict::proved;
    std::string reason;
    std::optional<Counterexample> counterexample;
    // Of the function at fault, if one is.
    Site site;
    std::set<std::string> signatures;
    int paths = 0;
    size_t queries = 0;
    // The last one of a proof that failed. Otherwise the shortest that closes a path of the outermost layer.
    std::optional<SampleQuery> query;
    double seconds = 0;
    // Its own, and those of everything that it relies on.
    std::set<std::string_view> assumptions;
    std::set<std::string> relies_on;
};

struct ProvedGoal {
    Goal goal;
    std::vector<Site> guards;
};

struct ProveReport {
    // By name, then by type.
    std::vector<ProvedRow> rows;
    // The goals of the selected rules that were proved.
    std::vector<ProvedGoal> goals;
};

struct ProveOptions {
    Selection selection;
    unsigned jobs = 1;
    ProofOptions proof{};
    Progress progress{};
    // Given the queries behind each verdict. Called from any thread.
    std::function<void(const std::string &goal, const std::vector<Evidence> &)> on_evidence{};
};

ProveReport prove_selection(const ProveOptions &options, AnswerCache &cache);

// The position of a type in a report's columns.
size_t column_of(Type type);

} // namespace boundsmith
