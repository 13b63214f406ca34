// One run of a rule's own function, and what must be true of it. This file states what a proof shows.
#pragma once

#include "verifier/eval/evaluator.h"
#include "verifier/prove/inputs.h"
#include "verifier/prove/mutation.h"

#include <set>

namespace boundsmith {

// The side that a run takes at each branch on an unknown. It takes `true` at any beyond these.
using Path = std::vector<bool>;

// Moves to the next path, depth first. False when there is none.
bool advance(Path &path);

struct TrialOptions {
    // Whether a call of another rule gives only its contract, or runs its function. Known inputs always run
    // it.
    bool use_contracts = true;
    Latitude latitude = Latitude::any;
    Mutation mutation{};
};

// Something that must hold even where the operation has no value.
struct Duty {
    Cond met;
    std::string failure;
};

// A bound as the rule returned it.
struct ClaimedBound {
    Cond present = false;
    Num value;
    Expr expr;
};

Cond lies_within(const Num &value, const Range &range, const ClaimedBound &lo, const ClaimedBound &hi);

struct TrialResult {
    // The inputs are well formed, this is the path taken, and the contracts and assumptions hold.
    Cond given = true;
    // The operands lie in their intervals, and the operation is defined on them.
    Cond applies = true;
    Num value;
    // The result: for a Bound rule, lo and hi are its one bound.
    Range range;
    ClaimedBound lo;
    ClaimedBound hi;
    std::vector<Duty> duties;

    std::vector<Goal> relies_on;
    std::set<const Assumption *> assumes;
    // Those in the rule's own function, not in a rule that it calls.
    std::vector<Site> guards;

    Cond is_below_result() const;
    Cond is_above_result() const;
    Cond misses_value() const { return applies && (is_below_result() || is_above_result()); }
    // Each way in which the run can be wrong.
    std::vector<Cond> violations() const;
    Cond is_violated() const;
};

// `graph` is null when the inputs are known. `path` is extended by the branches met.
TrialResult
run_trial(const Goal &goal, const Inputs &inputs, TermGraph *graph, Path &path, const TrialOptions &options);

// Inputs of which nothing is known. An ideal integer gets `ideal_width` bits if the proof is over
// bit-vectors.
Inputs unknown_inputs(const Goal &goal, TermGraph &graph, int ideal_width = 65);

} // namespace boundsmith
