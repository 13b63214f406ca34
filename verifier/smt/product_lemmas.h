// Theorems about operations that are not linear. The proofs of pipelines need them, and those of rules do
// not.
#pragma once

#include "verifier/smt/facts.h"
#include "verifier/smt/term_graph.h"

namespace boundsmith {

Cond quotient_lemma(const Num &a, const Num &b);
// For two products, `a * factor` and `b * factor`.
Cond multiples_lemma(const Num &factor, const Num &a, const Num &a_times, const Num &b, const Num &b_times);

// A product lies on one side of the plane that touches it at these factors, in each quadrant around them.
Cond tangent_lemma(const Application &product, const Num &at_a, const Num &at_b);
// A factor between 0 and 1 leaves the other no larger.
Cond fraction_lemma(const Application &product);
// Unlike the definition of a floor, it does not make Z3 look for whole numbers among the reals.
Cond floor_sign_lemma(const Application &floor);
Cond wrap_lemma(Type type, const Application &wrap);
// Of a bitwise and.
Cond mask_lemma(const Application &x);

// The first two, for all the terms of a condition.
Cond product_lemmas(const TermGraph &graph, Cond condition);

} // namespace boundsmith
