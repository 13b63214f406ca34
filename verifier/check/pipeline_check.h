// Runs a command, and proves each pipeline that it lowers.
#pragma once

#include "verifier/check/pipeline_proof.h"
#include "verifier/check/recorded_run.h"

namespace boundsmith {

// Runs a serialized pipeline with one Func on the heap. Says what went wrong, or nothing.
using WitnessRunner = std::function<std::string(
    const std::filesystem::path &pipeline, const PipelineWitness &, const std::string &func)>;

// In the order in which the recorder saw them. One that came twice is there once.
std::vector<PipelineProof> prove_lowerings(
    const RecordedCommand &recorder, const WitnessRunner &run_witness, Solver solver, unsigned jobs);

} // namespace boundsmith
