// The result of `prove`, in each of its forms.
#pragma once

#include "tools/cli/output.h"
#include "verifier/prove/mutants.h"
#include "verifier/prove/second_opinion.h"

namespace boundsmith {

struct ProveResult {
    std::vector<ProvedRow> rows;
    double seconds = 0;
    size_t solved = 0;
    size_t recalled = 0;
    // Null or nothing if not asked for.
    const Cvc5Recheck *recheck = nullptr;
    std::optional<std::vector<Mutant>> mutants;

    // Of the rows that were selected.
    size_t count(Verdict verdict) const;
    size_t count(Fate fate) const;
};

std::string as_text(const ProveResult &result);
Json as_json(const ProveResult &result);
std::string as_junit(const ProveResult &result);

} // namespace boundsmith
