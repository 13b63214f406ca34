// The intervals that a walk starts from: literals, variables, and ends that the caller supplies.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

bool is_literal(const Expr &expr);
Interval literal_interval(const Expr &literal);

// An expression that is its own bound, and whose value lies in `range`.
Interval point_interval(const Expr &expr, const Range &range);

Interval unknown_interval(Type type);

bool is_scalar_param(const Halide::Internal::Variable &variable);

// The variable's type, narrowed by the constant limits of a Param, which a pipeline checks on entry.
Range declared_range(const Halide::Internal::Variable &variable);

bool says_more_than_its_type(const Halide::Internal::Interval &entry, Halide::Type type);

// From an entry of a scope, or of the Func value bounds. In constant mode it keeps only what is constant.
Interval given_interval(Halide::Type type, const Halide::Internal::Interval &entry, bool constant_mode,
                        const std::optional<Range> &declared = std::nullopt);

} // namespace boundsmith
