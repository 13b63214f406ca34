// Sizes, Params and contents at which a pipeline goes wrong.
#pragma once

#include "verifier/statements/decider.h"

namespace boundsmith {

struct PipelineWitness {
    struct Content {
        std::string input;
        std::vector<Num> site;
        Num value;
    };
    // Params, and the min and extent of each dimension of each buffer. Also any stride that matters.
    Model symbols;
    std::vector<Content> contents;
    // What the caller asked about.
    std::vector<Num> values;
};

struct WitnessSearch {
    // The largest size, unless it is zero.
    int most = 0;
    // Whether a witness is of use even if it may be false, because a run will judge it.
    bool may_be_false = false;
};

// With sizes as small as can be.
std::optional<PipelineWitness>
find_pipeline_witness(Unknowns &unknowns, Decider &decider, const PathGoal &goal, std::vector<Num> wanted,
                      const WitnessSearch &how = {});

} // namespace boundsmith
