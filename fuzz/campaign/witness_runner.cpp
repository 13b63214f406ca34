#include "fuzz/campaign/witness_runner.h"

#include "fuzz/campaign/worker.h"
#include "fuzz/oracle/witness_run.h"
#include "src/interpose/front/tally.h"
#include "verifier/support/budget.h"

namespace boundsmith::fuzz {

WitnessRunner witness_runner(bool stock) {
    // A worker changes engines by itself.
    unsetenv(recorder_variable);
    setenv(engine_variable, "verified", 1);
    return [stock, worker = std::make_shared<Worker>(WorkerOptions{.should_stop = must_stop}),
            mutex = std::make_shared<std::mutex>()](
               const std::filesystem::path &pipeline, const Halide::Target &target,
               const PipelineWitness &witness, const std::string &func, Sought sought) {
        const std::scoped_lock lock(*mutex);
        try {
            return witness_run_from(worker->text_for(
                {.kind = Request::Kind::run_witness,
                 .stock = stock,
                 .path = pipeline,
                 .name = witness_to_text(witness, func, sought, target)}));
        } catch (const Stopped &) {
            stop_for_a_signal();
            return WitnessRun();
        }
    };
}

} // namespace boundsmith::fuzz
