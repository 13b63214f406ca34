// Decides a query of which little matters. Z3 starts with the core alone. Each model that it finds is
// answered with the premises and lemmas that the model breaks, until it finds none or breaks none.
#pragma once

#include "verifier/smt/answer_cache.h"
#include "verifier/smt/term_graph.h"

namespace boundsmith {

struct Inquiry {
    Cond core = true;
    Cond premises = true;
    // How close to a real model a "sat" must be.
    enum class Depth : uint8_t {
        // It meets the premises, and the lemmas that are cheap.
        glance,
        // It meets the general lemmas.
        lemmas,
        // Also, each operation on integers is right.
        exact,
        // The same with floats as reals, so "unsat" is no proof.
        without_rounding,
    } depth = Depth::lemmas;
    // Premises that are not worth a new unknown, unless the model must be exact.
    Cond asides = true;
    // Terms whose values are wanted, with "sat".
    std::vector<Num> wanted{};

    Cond whole() const { return core && premises && asides; }
};

struct Refined {
    Answer answer = Answer::unknown;
    std::vector<Num> values{};
};

// Each once.
std::vector<TermId> conjuncts_of(const TermGraph &graph, Cond condition);

// It only reads the graph, so several threads can ask at once.
Refined refine(const TermGraph &graph, const Inquiry &inquiry, AnswerCache &cache, const Effort &effort);

} // namespace boundsmith
