// A proof speaks of operands on which an operator is defined, and of floats as real numbers. This says where
// a running program may go beyond that, so that what rests on it is enforced or is not believed.
#pragma once

#include "src/bounds/environment.h"
#include "src/ir/operation.h"

namespace boundsmith {

inline constexpr int largest_tame_constant = 1 << 12;

// Buffers are taken to lie this near to zero, and a Param or a constant that may not counts as extreme.
inline constexpr int farthest_coordinate = 1 << 26;

// Whether the operator is known to be defined on all integers. Any that is not listed is in doubt.
bool is_total(const Operator &op);

// For a shift or an extraction: the size from which its last operand is undefined.
std::optional<int> amount_limit(const Operation &operation);

// Whether a broken promise in an operand breaks the result's bounds too, with nothing to confine it.
bool passes_word_on(const Operation &operation);

// Whether it picks one of its operands, so that a float neither rounds nor becomes infinite.
bool only_picks(const Operator &op);

// Whether it converts a float that is sure to be finite, to lie within its bounds, and to fit.
bool converts_exactly(const Operation &operation, const Bounded &operand);

// What this one step adds to the doubts about its operands.
Sources doubts_of(const Operation &operation, std::span<const Bounded> operands, const Interval &result);

// For the result of many additions.
Sources doubts_of_sum(const Interval &sum);

// For a value that comes from outside the expression.
Sources doubts_of_leaf(const Interval &leaf);

bool says_nothing(const Interval &interval);

} // namespace boundsmith
