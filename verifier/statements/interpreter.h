// Runs a lowered statement on known numbers, before it has allocations. So it can tell which of Halide's
// passes first made a pipeline compute something else.
#pragma once

#include "verifier/evaluator.h"
#include "verifier/solver.h"

namespace boundsmith {

using Coordinates = std::vector<int64_t>;

struct Given {
    // One that is missing is zero.
    Model symbols;
    std::function<Num(const std::string &input, Type type, const Coordinates &site)> input;
    // Whether a Func loses what it held each time that it is produced, as it may unless it slides.
    bool forgets = false;
};

// For each output, its tuple at each site that was stored to.
using Outputs = std::map<std::string, std::map<Coordinates, std::vector<Num>>>;

// A site that nothing was stored to holds a pattern. Gives nothing if a check fails, if the statement has an
// extern stage, or if it takes more than a few seconds' worth of steps.
std::optional<Outputs> interpret(const Halide::Internal::Stmt &stmt, const Given &given);

} // namespace boundsmith
