// Finds the iteration that does something, with no quantifier. Among a loop's iterations there is a last one
// that passes a test, whatever the test is. That much is a fact, so a poor test can prove nothing false.
#pragma once

#include "verifier/statements/instance.h"
#include "verifier/statements/trace.h"

namespace boundsmith {

class Pick {
public:
    using Test = std::function<Cond(const Num &iteration)>;

    // The last that passes, or else the range's first. `is_earliest` turns both round.
    Pick(Unknowns &unknowns, const Range &range, Test test, bool is_earliest = false);

    const Num &at() const { return at_; }
    Cond facts() const;
    // That this iteration does not pass, if it lies beyond the one picked.
    Cond fact_at(const Num &iteration) const;

private:
    Num at_;
    Range range_;
    Test test_;
    bool is_earliest_;
};

// How a term follows one loop's variable. These only guide the tests.
struct Pace {
    // The most that it moves at a time. Negative if it falls.
    double step = 0;
    // For about how many iterations it stays.
    double stay = 1;
};

Pace pace_of(Unknowns &unknowns, const Num &term, const Num &variable);

// A place in a statement, at some iteration of its loops.
struct Moment {
    const Position &position;
    Instance &instance;
};

// That one surely comes before another, given that they are in the same iteration of the first `shared`
// loops.
Cond precedes(const Trace &trace, Moment a, Moment b, size_t shared);

// How many loops are around both.
size_t loops_around_both(const Position &a, const Position &b);

// Something to prove, and the facts about the picks that it speaks of.
struct Picked {
    Cond given = true;
    Cond holds = true;
};

// That a store writes this point during the production as `during` has it, and before `deadline` if that is
// not null.
Picked writes(const Trace &trace, Unknowns &unknowns, const Access &store, std::span<const Num> point,
              Instance &during, const Position *deadline, bool is_earliest);

} // namespace boundsmith
