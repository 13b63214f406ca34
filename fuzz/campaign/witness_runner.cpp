#include "fuzz/campaign/witness_runner.h"

#include "fuzz/campaign/worker.h"
#include "fuzz/oracle/witness_run.h"
#include "src/interpose/front/tally.h"

namespace boundsmith::fuzz {

WitnessRunner witness_runner(bool stock) {
    // A worker changes engines by itself.
    unsetenv(recorder_variable);
    setenv(engine_variable, "verified", 1);
    return [stock, worker = std::make_shared<Worker>(WorkerOptions())](
               const std::filesystem::path &pipeline, const Halide::Target &target,
               const PipelineWitness &witness, const std::string &func, Sought sought) {
        return witness_run_from(worker->text_for(
            {.kind = Request::Kind::run_witness,
             .stock = stock,
             .path = pipeline,
             .name = witness_to_text(witness, func, sought, target)}));
    };
}

} // namespace boundsmith::fuzz
