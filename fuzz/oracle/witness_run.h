// Runs a pipeline with the sanitizer and between guard pages, at the sizes, Params and contents of a witness.
#pragma once

#include "verifier/pipelines/pipeline_proof.h"

namespace boundsmith::fuzz {

// For a worker's request. `func` is what the fault is about, and `target` what the pipeline was lowered for.
std::string witness_to_text(const PipelineWitness &witness, const std::string &func, Sought sought,
                            const Halide::Target &target);
// For its reply.
std::string to_text(const WitnessRun &run);
WitnessRun witness_run_from(const std::string &text);

// Lowers the function of this name, with the sanitizer in this mode.
using Lowerer = std::function<Halide::Module(const std::string &name, const char *mode)>;

WitnessRun run_at_witness(const Lowerer &lower, const std::string &witness);
// `path` is a pipeline in Halide's serialization. It runs on `host`.
WitnessRun run_at_witness(const std::string &path, const std::string &witness, Halide::Target host);

} // namespace boundsmith::fuzz
