// Says whose fault a failure is, and makes it small.
#pragma once

#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/worker.h"

namespace boundsmith::fuzz {

struct Attribution {
    Cause cause;
    // Finer than the cause. Failures that share one are likely to shrink to one cause.
    std::string signature;
    // How many of that signature are worth shrinking.
    int worth = 2;
    // Whether the other engine is known to get it right.
    bool is_exclusive = false;
    // Whether it may be ours only because stock gave no answer to compare.
    bool is_open = false;
    // The wrong interval, if one was found.
    std::string evidence;
};

class Triage {
public:
    // Unless it is `thorough`, what a failure needs in its schedule is guessed and not tried.
    Triage(Worker &worker, const WorkerOptions &options, bool thorough = true);

    // Also drops the runs that a pipeline's failure does not need. If it `may_settle`, it shrinks a
    // case that is open until that is no longer so.
    Attribution attribute(Finding &finding, bool may_settle = true);
    // Then attributes it again, and confirms it.
    Finding shrunk(Finding finding, const Attribution &attribution);

private:
    enum class Step : uint8_t { rejected, taken, last };
    // Says what to do with a smaller case that fails too.
    using Review = std::function<Step(const PipelineCase &)>;

    Attribution attribute_pipeline(const PipelineCase &pipeline, const Outcome &outcome, bool stock);
    std::string what_it_needs(const PipelineCase &pipeline, const Outcome &outcome, bool stock);
    Outcome blame(const PipelineCase &pipeline, bool stock);
    void shrink_pipeline(Finding &finding, const Review &review);
    void shrink_expression(Finding &finding);

    Worker &worker_;
    Worker optimizing_;
    bool is_thorough_;
};

// Whether two outcomes could be one failure.
bool are_alike(const Outcome &a, const Outcome &b);

} // namespace boundsmith::fuzz
