// From a condition on terms to the SMT-LIB text that a solver is given, and that --export writes.
#pragma once

#include "verifier/smt/facts.h"
#include "verifier/smt/term_graph.h"

#include <set>

namespace boundsmith {

// How much of each operation a query spells out. The rest are unknown values, tied together by facts().
// Leaving one out can only add models, so "unsat" means the same at every level.
enum class Detail : uint8_t {
    // Floors, and products, quotients and remainders of two unknowns, are left out too.
    linear,
    nonlinear,
    // All that the theory can express.
    full,
};

struct Encoding {
    Theory theory = Theory::arithmetic;
    Detail detail = Detail::linear;
    // For finding witnesses, which are then executed. It is no good for a proof.
    bool ignore_rounding = false;
    bool states_last_resorts = false;
};

struct Query {
    std::string text;
    // The lemmas and axioms that it states.
    std::set<const Fact *> facts;
    bool treats_floats_as_reals = false;
    // Whether a model of it is sure to be a real one.
    bool is_exact = true;
    // Whether Detail::nonlinear would change it.
    bool left_nonlinear_out = false;
};

// A product, quotient or remainder of two unknowns, or a step from the reals to whole numbers.
bool is_nonlinear(const TermGraph &graph, const Term &term);

// Asks whether `condition` can hold.
Query make_query(TermGraph &graph, Cond condition, Encoding encoding);

// Whether a condition uses a term of this kind.
bool mentions(const TermGraph &graph, Cond condition, const std::function<bool(const Term &)> &kind);

} // namespace boundsmith
