// Says whose fault a failure is, and makes it small.
#pragma once

#include "fuzz/campaign/examiner.h"
#include "fuzz/campaign/finding.h"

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
    // Whether the verified engine fails it and stock does not, which makes it that engine's.
    bool stock_passes = false;
};

class Triage {
public:
    // Unless it is `thorough`, what a failure needs in its schedule is guessed and not tried.
    // `optimizing` compiles as users do.
    Triage(Examiner &worker, Examiner &optimizing, bool thorough = true);

    // Also drops the runs that a pipeline's failure does not need. If it `may_settle`, it shrinks a
    // case that is open until that is no longer so.
    Attribution attribute(Finding &finding, bool may_settle = true);
    // Then attributes it again, and confirms it.
    Finding shrunk(Finding finding, const Attribution &attribution);

private:
    enum class Step : uint8_t { rejected, taken, last };
    // Says what to do with a smaller case that fails too.
    using Review = std::function<Step(const PipelineCase &)>;

    std::vector<Outcome> judge(const std::vector<Case> &cases, bool stock);
    // With nothing compared with stock.
    Outcome outcome_of(const Case &tried, bool stock);
    // The first of a few tries that stock does not get right, or else the last.
    Outcome stocks_worst(const Case &tried);
    void keep_the_run_that_fails(Finding &finding);
    Attribution attribute_pipeline(
        const PipelineCase &pipeline, const Outcome &outcome, const Outcome &other, bool stock);
    Attribution attribute_alone(const Finding &finding, const Outcome &other);
    bool
    keeps_its_cause(const PipelineCase &candidate, const Finding &finding, const Attribution &attribution);
    std::string what_it_needs(const PipelineCase &pipeline, const Outcome &outcome, bool stock);
    Outcome blame(const PipelineCase &pipeline, bool stock);
    void shrink_pipeline(Finding &finding, const Review &review);
    void shrink_expression(Finding &finding);

    Examiner &worker_;
    Examiner &optimizing_;
    // Of the finding in hand.
    std::string target_;
    bool is_thorough_;
};

// Whether two outcomes could be one failure.
bool are_alike(const Outcome &a, const Outcome &b);

} // namespace boundsmith::fuzz
