#include "verifier/check/pipeline_check.h"

namespace boundsmith {

std::vector<PipelineProof> prove_lowerings(
    const RecordedCommand &recorder, const WitnessRunner &run_witness, Solver solver, unsigned jobs) {
    std::set<std::filesystem::path> files;
    for (const std::filesystem::directory_entry &entry :
         std::filesystem::directory_iterator(recorder.folder())) {
        if (entry.path().extension() == lowering_extension) {
            files.insert(entry.path());
        }
    }
    std::vector<PipelineProof> proofs;
    std::set<size_t> seen;
    for (std::filesystem::path file : files) {
        const std::string contents = read_file(file);
        if (contents.empty()) {
            proofs.push_back(
                {.name = "a pipeline",
                 .faults = {
                     {.what = "each access lies inside", .reason = "Halide could not save its statement"}}});
        }
        if (contents.empty() || !seen.insert(std::hash<std::string>()(contents)).second) {
            continue;
        }
        Lowering lowering;
        Halide::Internal::run_with_large_stack([&] { lowering = load_lowering(file); });
        file.replace_extension(pipeline_extension);
        const auto run = [&](const PipelineWitness &witness, const std::string &func) {
            return run_witness(file, witness, func);
        };
        proofs.push_back(prove_pipeline(lowering, {solver, jobs, run}));
    }
    return proofs;
}

} // namespace boundsmith
