// Terms as Z3's linear expressions. Each operation that is not linear becomes an unknown, which is the same
// for the same operands however they are summed.
#pragma once

#include "verifier/smt/term_graph.h"
#include "verifier/smt/z3_solver.h"

#include <unordered_map>

namespace boundsmith {

class LinearTerms {
public:
    // What an unknown stands for.
    struct Definition {
        // Of min, max, choose and a div by a constant, the operands say all. Any other is left out.
        Op op;
        std::vector<z3::expr> operands;
        // The first to be left out as this unknown, if it is.
        TermId left_out = no_term;
    };

    LinearTerms(const TermGraph &graph, z3::context &context, bool ignores_rounding);

    z3::expr of(TermId id);
    // Null for a term that has not been asked for.
    const z3::expr *find(TermId id) const;
    // Null for a variable.
    const Definition *definition_of(const z3::expr &unknown) const;

private:
    z3::expr normal(TermId id) { return of(id).simplify(sorted_sums_); }
    z3::expr constant(TermId id);
    z3::expr fresh(Sort sort);
    z3::expr named(Sort sort, Definition definition);
    z3::expr extreme(Op op, const z3::expr &a, const z3::expr &b);
    z3::expr chosen(const Term &term, const z3::expr &a, const z3::expr &b);
    z3::expr divided(const Term &term, const z3::expr &a, const z3::expr &divisor);
    z3::expr application(TermId id);
    z3::expr nonlinear(TermId id);
    bool is_whole(TermId id);
    z3::expr whole(TermId id);

    const TermGraph &graph_;
    z3::context &context_;
    bool ignores_rounding_;
    z3::params sorted_sums_;
    int unknowns_ = 0;
    std::unordered_map<TermId, z3::expr> known_;
    std::unordered_map<TermId, z3::expr> wholes_;
    std::unordered_map<TermId, bool> is_whole_;
    std::map<std::pair<Op, std::vector<unsigned>>, z3::expr> named_;
    std::unordered_map<unsigned, Definition> definitions_;
};

} // namespace boundsmith
