// Checks the prover: breaks every rule in every mechanical way, and sees that each break is noticed.
#pragma once

#include "verifier/prove/prover.h"

namespace boundsmith {

enum class Fate : uint8_t {
    refuted,
    // Proved at every signature. Dropping a guard that only makes a rule tighter does no harm, for one.
    sound,
    undecided,
    // Proved, although running it shows that it is wrong. That is a fault in the prover.
    missed,
};
std::string_view name_of(Fate fate);

struct Mutant {
    const Rule *rule;
    Mutation mutation;
    Fate fate = Fate::undecided;
    // The goal that decided it.
    std::string goal;
};

std::vector<Mutant>
judge_mutants(const std::vector<ProvedGoal> &goals, const ProveOptions &options, AnswerCache &cache);

} // namespace boundsmith
