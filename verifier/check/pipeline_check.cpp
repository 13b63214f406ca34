#include "verifier/check/pipeline_check.h"

namespace boundsmith {

std::set<std::filesystem::path> recorded_lowerings(const RecordedCommand &recorder) {
    std::set<std::filesystem::path> files;
    for (const std::filesystem::directory_entry &entry :
         std::filesystem::directory_iterator(recorder.folder())) {
        if (entry.path().extension() == lowering_extension) {
            files.insert(entry.path());
        }
    }
    return files;
}

std::vector<PipelineProof> prove_lowerings(
    const std::set<std::filesystem::path> &files, const WitnessRunner &run_witness, PipelineOptions options) {
    std::vector<PipelineProof> proofs;
    std::set<std::string> seen;
    for (std::filesystem::path file : files) {
        const std::string contents = read_file(file);
        if (contents.empty()) {
            proofs.push_back(
                {.name = "a pipeline",
                 .faults = {
                     {.what = "the pipeline is safe", .reason = "Halide could not save its statement"}}});
        }
        if (contents.empty() || !seen.insert(contents).second) {
            continue;
        }
        Lowering lowering;
        Halide::Internal::run_with_large_stack([&] { lowering = load_lowering(file); });
        file.replace_extension(pipeline_extension);
        options.run = [&](const PipelineWitness &witness, const std::string &func, Sought sought) {
            return run_witness(file, lowering.target, witness, func, sought);
        };
        proofs.push_back(prove_pipeline(lowering, options));
    }
    return proofs;
}

} // namespace boundsmith
