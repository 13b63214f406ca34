#include "fuzz/oracle/compile_only.h"

#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/built_pipeline.h"
#include "verifier/support/files.h"

#include <ctime>

namespace boundsmith::fuzz {

const CompileTarget *compile_target_named(const std::string &name) {
    const auto *found = std::ranges::find(compile_targets, name, &CompileTarget::name);
    return found == compile_targets.end() ? nullptr : found;
}

std::optional<Halide::Module>
timed_lowering(const PipelineCase &pipeline, const std::string &name, const Halide::Target &target,
               Outcome &outcome, bool is_terse) {
    // The whole process's, since the engine goes on in new threads when an expression is deep.
    const std::clock_t start = std::clock();
    std::optional<Halide::Module> module;
    try {
        module = BuiltPipeline(pipeline).lower(name, target, is_terse);
    } catch (...) {
        outcome = outcome_of_exception();
    }
    outcome.lowering_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    return module;
}

void compile_and_discard(const Halide::Module &module, bool quick) {
    if (!quick) {
        const TemporaryFolder folder;
        module.compile({{Halide::OutputFileType::object, folder.path() / "discarded.o"}});
    } else if (!module.target().has_gpu_feature()) {
        const WithoutOptimizer hurry;
        module.compile({{Halide::OutputFileType::bitcode, "/dev/null"}});
    }
}

} // namespace boundsmith::fuzz
