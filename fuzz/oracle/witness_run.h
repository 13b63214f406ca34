// Runs a user's pipeline with the sanitizer and between guard pages, at the sizes and Params of a witness.
#pragma once

#include "verifier/statements/pipeline_witness.h"

namespace boundsmith::fuzz {

// For a worker's request. `func` is put on the heap, where the guards are.
std::string witness_to_text(const PipelineWitness &witness, const std::string &func);

// `path` is a pipeline in Halide's serialization. Says which access went astray, or nothing.
std::string run_at_witness(const std::string &path, const std::string &witness, const Halide::Target &target);

} // namespace boundsmith::fuzz
