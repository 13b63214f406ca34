// What a model gets wrong about the operations that its query left out. Each answer is a theorem or a named
// axiom, so the model chooses only which of them are stated.
#pragma once

#include "verifier/smt/valuation.h"

#include <span>

namespace boundsmith {

// From those that most proofs need, to those that mostly slow them.
enum class Lemmas : uint8_t { likely, of_one_real, of_rounding, of_any_two };

// These hold for all values of the operands.
std::vector<Cond>
broken_lemmas(const TermGraph &graph, std::span<const TermId> left_out, Valuation &model, Lemmas kind);

// Those that say what an operation gives at or around the values that its operands have in this model.
std::vector<Cond> corrections(const TermGraph &graph, std::span<const TermId> left_out, Valuation &model);

} // namespace boundsmith
