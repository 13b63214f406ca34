// What the parts of one pipeline's proof share: its run on terms, and the way from a goal to a verdict.
#pragma once

#include "verifier/pipelines/loaded_values.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/statements/term_spans.h"
#include "verifier/support/budget.h"

namespace boundsmith {

// A goal that was not proved, and how to show it false.
struct Suspicion {
    PipelineFault fault;
    // Their witnesses are tried in turn.
    std::vector<PathGoal> goals;
    // None if no run can show it.
    std::optional<Sought> sought{};
    // Whether the first goal's failure is the very fault, and not only the failure of a hint.
    bool is_exact = true;
    std::vector<Num> wanted{};
    int most_size = 0;
};

// NOLINTBEGIN(misc-non-private-member-variables-in-classes)
class Goals {
public:
    Goals(const Lowering &lowered, const PipelineOptions &given);

    // Which of them linear queries prove. Those of one group are first tried together.
    std::vector<bool>
    prove_quickly(std::span<const PathGoal> goals, std::span<const std::string> groups = {});

    // With all that is known. The goal gains the premises that this took, so that a witness meets them.
    Answer decide(PathGoal &goal);
    bool prove(PathGoal goal) { return prove_quickly({&goal, 1}).front() || decide(goal) == Answer::unsat; }

    // It is refuted only if a run shows it, or if none can be made and its witness is exact.
    PipelineFault judged(const Suspicion &suspicion);
    // Adds it to the proof's faults.
    void report(const Suspicion &suspicion) { add(judged(suspicion)); }
    // What is left undecided by the end of the budget is told of all together.
    void add(const PipelineFault &fault);
    bool has_a_fault(const std::string &func) const {
        return std::ranges::count(proof.faults, func, &PipelineFault::func) > 0;
    }
    // That no buffer in the pipeline is empty, or that each has room for a few tiles.
    Cond has_extents_from(int least);

    // Once Z3 has given up a few times, the pipeline is undecided, and more long tries would only cost time.
    bool has_given_up() const { return unknowns_left_ == 0 || must_stop(); }
    bool is_finished() const { return must_stop() || (options.only_the_verdict && proof.is_refuted()); }
    // Whether it lies beyond a check that never passes, where anything at all could be proved.
    bool is_cut_off(PathId path) const;

    const Lowering &lowering;
    const PipelineOptions &options;
    Unknowns unknowns;
    Decider decider;
    const Trace trace;
    const std::vector<Demand> demands;
    LoadedValues values;
    PipelineProof proof;
    std::set<PathId> never_passed;

private:
    void try_at(Decider::Reach reach, std::span<const PathGoal> goals, std::span<const std::string> groups,
                std::vector<bool> &proved);
    Answer decide_as_it_is(const PathGoal &goal);
    Cond has_modest_coordinates(const PathGoal &goal);
    bool always_overflows(const PathGoal &goal);
    PipelineFault judged_without_a_run(PipelineFault fault, const Suspicion &suspicion, bool has_run);
    std::string doubt_about(const PathGoal &goal);

    int unknowns_left_ = 4;
    std::map<std::pair<PathId, TermId>, bool> overflows_;
    TermSpans at_tiny_sizes_{unknowns, 16};
};
// NOLINTEND(misc-non-private-member-variables-in-classes)

} // namespace boundsmith
