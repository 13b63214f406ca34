// Theorems of arithmetic that tie together products, quotients and remainders by one unknown. With them, a
// linear solver can follow a split by an unknown factor.
#pragma once

#include "verifier/smt/term_graph.h"

namespace boundsmith {

Cond quotient_lemma(const Num &a, const Num &b);
// For two products, `a * factor` and `b * factor`.
Cond multiples_lemma(const Num &factor, const Num &a, const Num &a_times, const Num &b, const Num &b_times);

// Z3 can search long for this, even when the divisor is a constant.
Cond order_lemma(const Num &a, const Num &b, const Num &divisor);

// Their instances for the terms of a condition.
Cond order_lemmas(const TermGraph &graph, Cond condition);
Cond product_lemmas(const TermGraph &graph, Cond condition);

} // namespace boundsmith
