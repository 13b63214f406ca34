// Decides whether something holds wherever a path leads. Leaving premises out can only add models, so the
// early tries have few of them.
#pragma once

#include "verifier/eval/claim.h"
#include "verifier/statements/unknowns.h"

namespace boundsmith {

struct PathGoal {
    PathId path = 0;
    Cond holds = true;
    // It need not hold where this fails.
    Cond defined = true;
};

class Decider {
public:
    Decider(Unknowns &unknowns, Solver solver, unsigned jobs)
        : unknowns_(unknowns), solver_(solver), jobs_(jobs) {}

    // Which of the goals a short linear query proves. `with_checks` adds the pipeline's larger run-time
    // checks.
    std::vector<bool> prove_quickly(std::span<const PathGoal> goals, bool with_checks);
    // "unsat" is a proof, and "sat" an exact model of the premises that bear on the goal.
    Answer find_violation(const PathGoal &goal);

    // The goal's failure, with the premises that share an unknown with it, however indirectly.
    Cond violation(const PathGoal &goal);
    // The same with all of them.
    Cond whole_violation(const PathGoal &goal);
    // That no Param, min or extent in a condition is larger than `size`, but for one, and that no buffer is
    // empty.
    Cond has_sizes_up_to(int size, Cond condition, TermId but_for = no_term);

    Answer can_hold(Cond condition);
    // What some terms come to in a model.
    std::optional<std::vector<Num>> values_in_a_model(Cond condition, std::span<const Num> wanted);

private:
    enum class Reach : uint8_t { small_checks, linear_checks, all };

    Cond sliced(const PathGoal &goal, Reach reach);
    bool is_within(Reach reach, const PathFact &premise);

    Unknowns &unknowns_;
    Solver solver_;
    unsigned jobs_;
    std::map<TermId, Reach> reach_of_;
};

} // namespace boundsmith
