// A query that grows. Z3 is told what is linear in it, and each other operation is an unknown of its own.
#pragma once

#include "verifier/smt/solver.h"
#include "verifier/smt/term_graph.h"

#include <memory>

namespace boundsmith {

class LinearSolver {
public:
    // The effort is for all of its checks together. Ignoring rounding is no good for a proof.
    LinearSolver(const TermGraph &graph, const Effort &effort, bool ignores_rounding);
    LinearSolver(const LinearSolver &) = delete;
    LinearSolver &operator=(const LinearSolver &) = delete;
    ~LinearSolver();

    void add(Cond condition);
    Answer check();
    // A term that lies deep in a condition is at first any number. This spells out some more levels, if there
    // are any.
    bool deepen();

    // Whether it is an unknown that Z3 has been told of.
    bool has(TermId term) const;
    // Of those that have the same operands, only one.
    const std::vector<TermId> &left_out() const;
    // In the last model, if it is a variable or is left out, and the query has it. Reals are rounded.
    std::optional<Num> value_of(TermId term) const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace boundsmith
