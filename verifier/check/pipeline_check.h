// Runs a command, and proves each pipeline that it lowers.
#pragma once

#include "verifier/check/recorded_run.h"
#include "verifier/pipelines/pipeline_proof.h"

namespace boundsmith {

// Runs a serialized pipeline that was lowered for this target.
using WitnessRunner =
    std::function<WitnessRun(const std::filesystem::path &pipeline, const Halide::Target &,
                             const PipelineWitness &, const std::string &func, Sought)>;

// The files of those that the recorder saw, in that order.
std::set<std::filesystem::path> recorded_lowerings(const RecordedCommand &recorder);

// One that came twice is there once.
std::vector<PipelineProof> prove_lowerings(
    const std::set<std::filesystem::path> &files, const WitnessRunner &run_witness, PipelineOptions options);

} // namespace boundsmith
