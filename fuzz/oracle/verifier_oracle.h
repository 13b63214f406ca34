// Sets the verdict of `check --pipeline` on a case beside sanitized runs of it.
#pragma once

#include "fuzz/oracle/pipeline_oracle.h"
#include "src/interpose/front/watching.h"

namespace boundsmith::fuzz {

struct VerifierTrial {
    // "proved", "refuted" or "undecided". Empty if the case does not compile.
    std::string verdict{};
    std::string planted{};
    // What is refuted or undecided, and why.
    std::string detail{};
    // What a run showed against the verdict. Empty if nothing did.
    std::string contradiction{};
    // Those that were set beside the verdict.
    size_t runs = 0;
};

std::string to_text(const VerifierTrial &trial);
VerifierTrial verifier_trial_from(const std::string &text);

// `fault` is a seed for the Planter. Halide's errors pass through.
VerifierTrial try_the_verifier(PipelineCase pipeline, uint64_t fault, const Halide::Target &target,
                               decltype(&boundsmith_watch) watch, const Announce &announce);

} // namespace boundsmith::fuzz
