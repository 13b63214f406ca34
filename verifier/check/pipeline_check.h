// Proves each pipeline that a command has lowered.
#pragma once

#include "verifier/check/recorded_run.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

// Runs a serialized pipeline that was lowered for this target.
using WitnessRunner =
    std::function<WitnessRun(const std::filesystem::path &pipeline, const Halide::Target &,
                             const PipelineWitness &, const std::string &func, Sought)>;

struct PipelineCheck {
    // It may be called from any thread.
    WitnessRunner run_witness;
    // Empty if no proof is to be kept.
    std::filesystem::path cache_folder;
    Progress progress;
};

struct CheckedPipeline {
    PipelineProof proof;
    // The name that it was compiled under.
    std::string function{};
    Places places{};
};

// The files of those that the recorder saw, in that order.
std::set<std::filesystem::path> recorded_lowerings(const std::filesystem::path &folder);

// One that came twice is there once.
std::vector<CheckedPipeline> prove_lowerings(
    const std::set<std::filesystem::path> &files, const PipelineCheck &check, const PipelineOptions &options);

} // namespace boundsmith
