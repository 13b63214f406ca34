// Decides whether something holds wherever a path leads. Leaving premises out can only add models, so the
// early tries have few of them.
#pragma once

#include "verifier/eval/claim.h"
#include "verifier/smt/refinement.h"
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

    // How much a query says. Each has all that the one before has.
    enum class Reach : uint8_t {
        // The checks that are about the goal's own unknowns.
        near_checks,
        // What results mean, and that nothing overflows.
        meanings,
        // The checks that are about other things.
        far_checks,
        // Those that limit the sizes of buffers.
        all,
    };

    // Which of the goals a linear query proves. They are tried side by side.
    std::vector<bool> prove_quickly(std::span<const PathGoal> goals, Reach reach);
    // "unsat" is a proof, and "sat" an exact model of the premises that bear on the goal.
    Answer find_violation(const PathGoal &goal, Reach reach = Reach::far_checks);

    // The goal's failure, with the premises that share an unknown with it, however indirectly.
    Cond violation(const PathGoal &goal);
    // The same with all of them.
    Cond whole_violation(const PathGoal &goal, Reach reach = Reach::all);
    // That no Param, min or extent in a condition is larger than `size`, but for one, and that no buffer is
    // empty.
    Cond has_sizes_up_to(int size, Cond condition, TermId but_for = no_term);

    Answer can_hold(Cond condition);
    // With only a short try.
    bool is_plainly_false(Cond condition);
    // What some terms come to in a model. One that `may_be_false` can get operations wrong.
    Refined values_in_a_model(Cond condition, std::span<const Num> wanted, bool may_be_false = false);

    // Whether a linear query shows that a run cannot take this path, if `given` holds.
    bool is_closed(PathId path, Cond given, Reach reach = Reach::all);

    // What the queries that gave a proof had in them.
    bool has_used(Op op) const { return used_.contains(op); }
    bool has_used_floats() const { return has_used_floats_; }

private:
    void note_a_proof_of(Cond failure);
    Inquiry sliced(const PathGoal &goal, Reach reach);
    Refined asked(const Inquiry &inquiry, unsigned resources, bool is_brief = false) const;
    Answer asked_whole(Cond condition);
    static bool is_within(Reach reach, const PathFact &premise);

    Unknowns &unknowns_;
    Solver solver_;
    unsigned jobs_;
    std::set<Op> used_;
    bool has_used_floats_ = false;
};

} // namespace boundsmith
