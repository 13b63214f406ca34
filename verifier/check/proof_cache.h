// Whole proofs, by the pipeline, the options and the build of this program.
#pragma once

#include "verifier/pipelines/pipeline_proof.h"

namespace boundsmith {

class StoredProof {
public:
    // With no folder, nothing is kept.
    StoredProof(const std::filesystem::path &folder, const std::string &lowering,
                const PipelineOptions &options);

    // Nothing if it is absent or damaged.
    std::optional<PipelineProof> read() const;
    // One that cannot be written is only made again.
    void write(const PipelineProof &proof) const;

private:
    std::filesystem::path file_;
};

} // namespace boundsmith
