// Known inputs on which a rule really fails. A solver's model is only a hint until the rule has run on it,
// since a query may leave out what a contract or a lemma does not say.
#pragma once

#include "verifier/eval/sampler.h"
#include "verifier/prove/trial.h"
#include "verifier/smt/solver.h"

namespace boundsmith {

struct Witness {
    Inputs inputs;
    TrialResult outcome;
};

Inputs random_inputs(const Goal &goal, Sampler &sampler);

// Runs the rule on known inputs, under each latitude. Gives the run that fails, if one does.
std::optional<Witness> failure_on(const Goal &goal, const Inputs &inputs, const Mutation &mutation);

// Tries the model, then inputs that differ from it in what a contract leaves open.
std::optional<Witness> failure_near_model(const Goal &goal, const Model &model, const Mutation &mutation);
std::optional<Witness> failure_at_random(const Goal &goal, int tries, const Mutation &mutation);

// Whether the rule applies to one of some random inputs.
bool applies_at_random(const Goal &goal, const Mutation &mutation);

// A witness for the same goal whose numbers are as near zero as a greedy search can bring them.
Witness shrink(const Goal &goal, Witness witness, const Mutation &mutation);

} // namespace boundsmith
