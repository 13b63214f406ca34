// Hands out cases to workers until a limit is reached, and keeps what they find.
#pragma once

#include "fuzz/campaign/store.h"
#include "fuzz/campaign/worker.h"

namespace boundsmith::fuzz {

struct Plan {
    std::filesystem::path folder;
    // These decide what the cases are, so a campaign cannot go on with others.
    uint64_t seed = 1;
    uint64_t shard = 0;
    uint64_t shards = 1;
    std::string engine = "verified";
    // "expressions", "pipelines" or "both".
    std::string kinds = "both";
    // The engine's own settings, as text.
    std::string policy;

    // Both count earlier runs too, and `cases` counts all shards.
    std::optional<double> seconds;
    std::optional<uint64_t> cases;
    unsigned jobs = 1;
    // Whether to stop at the first finding in an engine.
    bool fail_fast = false;
    bool shrinks = true;
    WorkerOptions workers;
};

// `show` is called about once a second, with the totals so far and the number of causes.
// Gives whether it came to its end, and was not stopped.
bool run_campaign(const Plan &plan, Store &store, const std::function<void(const Counts &, size_t)> &show);

// Adds what one pipeline's outcome says of the rate at which pipelines compile and run.
void count_pipeline(const PipelineCase &pipeline, const Outcome &outcome, Counts &counts);

} // namespace boundsmith::fuzz
