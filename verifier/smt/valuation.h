// The value of every term in one model of a LinearSolver. What the query does not have is computed, from zero
// for a variable. It guides a search, and no proof rests on it.
#pragma once

#include "verifier/smt/linear_solver.h"

#include <unordered_map>

namespace boundsmith {

class Valuation {
public:
    Valuation(const TermGraph &graph, const LinearSolver &solver) : graph_(graph), solver_(solver) {}

    // A condition's is 0 or 1.
    Num of(TermId id);
    bool holds(TermId condition) { return of(condition).integer() == 1; }
    // What the operation gives for the values of its operands, whatever the model says. Rounding is ignored.
    Num computed(TermId id);

private:
    const TermGraph &graph_;
    const LinearSolver &solver_;
    std::unordered_map<TermId, Num> known_;
};

// What a wrap_signed or a wrap_unsigned wraps to.
Type type_of_wrap(const TermGraph &graph, const Term &wrap);

} // namespace boundsmith
