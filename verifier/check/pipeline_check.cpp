#include "verifier/check/pipeline_check.h"

#include "verifier/check/proof_cache.h"
#include "verifier/recorder/places_json.h"
#include "verifier/support/budget.h"

#include <numeric>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;

PipelineProof unfinished(const std::string &name, const std::string &reason) {
    return {.name = name,
            .faults = {{.what = "the pipeline is safe", .reason = reason, .harm = Harm::unfinished}}};
}

CheckedPipeline described_beside(const fs::path &file) {
    const nlohmann::json about =
        nlohmann::json::from_cbor(read_file(fs::path(file).replace_extension(places_extension)));
    return {{.name = about.at("output")}, about.at("function"), about.at("places")};
}

PipelineProof
proof_in(const fs::path &file, const std::string &name, const PipelineCheck &check, PipelineOptions options) {
    const std::string contents = read_file(file);
    if (contents.empty()) {
        return unfinished(name, "Halide could not save its statement");
    }
    const StoredProof stored(check.cache_folder, contents, options);
    if (std::optional<PipelineProof> proof = stored.read()) {
        return std::move(*proof);
    }
    if (must_stop()) {
        return unfinished(name, reason_to_stop());
    }
    Lowering lowering;
    Halide::Internal::run_with_large_stack([&] { lowering = load_lowering(file); });
    options.run = [&](const PipelineWitness &witness, const std::string &func, Sought sought) {
        return check.run_witness(
            fs::path(file).replace_extension(pipeline_extension), lowering.target, witness, func, sought);
    };
    PipelineProof proof = prove_pipeline(lowering, options);
    if (!must_stop()) {
        stored.write(proof);
    }
    return proof;
}

} // namespace

std::set<fs::path> recorded_lowerings(const fs::path &folder) {
    std::set<fs::path> files;
    for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
        if (entry.path().extension() == lowering_extension) {
            files.insert(entry.path());
        }
    }
    return files;
}

std::vector<CheckedPipeline>
prove_lowerings(const std::set<fs::path> &files, const PipelineCheck &check, const PipelineOptions &options) {
    std::vector<fs::path> distinct;
    std::set<std::string> seen;
    std::ranges::copy_if(files, std::back_inserter(distinct), [&](const fs::path &file) {
        return fs::is_empty(file) || seen.insert(digest_of(read_file(file))).second;
    });
    std::vector<size_t> smallest_first(distinct.size());
    std::iota(smallest_first.begin(), smallest_first.end(), 0);
    std::ranges::stable_sort(smallest_first, {}, [&](size_t i) { return fs::file_size(distinct[i]); });
    std::vector<CheckedPipeline> checked(distinct.size());
    std::atomic<size_t> steps = 0;
    check.progress(0, distinct.size() * steps_in_a_proof);
    in_parallel(distinct.size(), options.jobs, [&](size_t turn) {
        const size_t i = smallest_first[turn];
        PipelineOptions own = options;
        // The last few have the cores that the others no longer need.
        own.jobs = std::max(options.jobs / static_cast<unsigned>(distinct.size() - turn), 1U);
        size_t own_steps = 0;
        own.after_each_step = [&] {
            own_steps++;
            check.progress(++steps, distinct.size() * steps_in_a_proof);
        };
        checked[i] = described_beside(distinct[i]);
        checked[i].proof = proof_in(distinct[i], checked[i].proof.name, check, own);
        check.progress(steps += steps_in_a_proof - own_steps, distinct.size() * steps_in_a_proof);
    });
    return checked;
}

} // namespace boundsmith
