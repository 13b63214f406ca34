// Runs a lowered statement on known numbers, before it has allocations. So it can tell which of Halide's
// passes first made a pipeline compute something else.
#pragma once

#include "verifier/eval/evaluator.h"
#include "verifier/smt/solver.h"
#include "verifier/statements/lowering.h"

namespace boundsmith {

using Coordinates = std::vector<int64_t>;

struct Given {
    // One that is missing is zero.
    Model symbols;
    std::function<Num(const std::string &input, Type type, const Coordinates &site)> input;
};

// For each output, its tuple at each site that was stored to.
using Outputs = std::map<std::string, std::map<Coordinates, std::vector<Num>>>;

struct SlidingChange {
    Outputs before;
    Outputs after;
    // The first, in words.
    std::string difference;
};

// Runs the statement as it was before sliding_window and after. A site that nothing was stored to holds a
// pattern. Gives nothing if the outputs agree, if a check fails, if there is an extern stage, or if it takes
// more than a few seconds' worth of steps.
std::optional<SlidingChange> change_by_sliding(const Lowering &lowering, const Given &given);

} // namespace boundsmith
