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
    // Params, and the min and extent of each dimension of each buffer.
    Model symbols;
    std::vector<Content> contents;
    // What the caller asked about.
    std::vector<Num> values;
};

// With sizes as small as can be, and no larger than `most` unless that is zero.
std::optional<PipelineWitness> find_pipeline_witness(
    Unknowns &unknowns, Decider &decider, const PathGoal &goal, std::vector<Num> wanted, int most = 0);

} // namespace boundsmith
