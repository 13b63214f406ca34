// The proof of one rule at one signature, or of one lemma.
#pragma once

#include "verifier/prove/witness.h"
#include "verifier/smt/answer_cache.h"
#include "verifier/smt/query.h"

namespace boundsmith {

// From best to worst. Only the first is a pass.
enum class Verdict : uint8_t { proved, vacuous, unknown, refuted };
std::string_view name_of(Verdict verdict);

// A query that a verdict rests on, with Z3's answer.
struct Evidence {
    std::string smtlib;
    Answer answer;
};

struct Proof {
    Verdict verdict = Verdict::proved;
    // Why it is unknown or vacuous.
    std::string reason;
    std::optional<Witness> witness;
    int paths = 0;
    std::vector<Evidence> evidence;
    std::vector<Goal> relies_on;
    std::set<const Fact *> lemmas;
    std::set<const Assumption *> assumes;
    std::vector<Site> guards;
};

struct ProofOptions {
    // The most resources that one attempt at one query may use.
    unsigned resources = 40'000'000;
    TrialOptions trial{};
};

// The verdict takes the contracts of other rules, and the lemmas, as true.
Proof prove(const Goal &goal, AnswerCache &cache, const ProofOptions &options = {});
Proof prove(const Fact &lemma, AnswerCache &cache, const ProofOptions &options = {});

// Runs the rule once for each path, until `visit` returns false.
void for_each_path(const Goal &goal, const TrialOptions &options,
                   const std::function<bool(TermGraph &, const TrialResult &)> &visit, int ideal_width = 65);

} // namespace boundsmith
