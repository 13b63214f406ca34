// The intervals that a walk starts from: literals, variables, and bounds that the caller supplies.
#pragma once

#include "src/bounds/deduced.h"

namespace boundsmith {

bool is_literal(const Expr &expr);
Deduced literal_interval(const Expr &literal);

// An expression that is its own bound, and whose value lies in `range`.
Deduced point_interval(const Expr &expr, const Range &range);

// An operand that is known only by its type, or by constant limits. The last has the bounds that its type
// gives.
Deduced any_value_of(Type type);
Deduced any_value_in(Type type, const Range &values);
Deduced unknown_interval(Type type);

// A dimension of a box, as a caller wrote it. Its bounds are not looked into.
Deduced dimension_from(const Halide::Internal::Interval &given);

bool is_scalar_param(const Halide::Internal::Variable &variable);

// The variable's type, narrowed by the constant limits of a Param, which a pipeline checks on entry.
Range declared_range(const Halide::Internal::Variable &variable);

bool says_more_than_its_type(const Halide::Internal::Interval &entry, Halide::Type type);

// From an entry of a scope, or of the Func value bounds. In constant mode it keeps only what is constant.
Deduced given_interval(Halide::Type type, const Halide::Internal::Interval &entry, bool constant_mode,
                       const std::optional<Range> &declared = std::nullopt);

} // namespace boundsmith
