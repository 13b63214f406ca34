// Nodes that are not one operator on its operands. Each is bounded by applying proved rules in turn.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

struct CompoundBound {
    Interval interval;
    std::string_view rule;
};

// The children whose bounds the node's own depend on.
std::vector<Expr> children_that_matter(const Expr &node);

// `operands` are the bounds of those children. A node with no rule is unknown.
CompoundBound bound_compound(const Expr &node, std::span<const Interval> operands);

// Whether the node may be evaluated anywhere, given operands that may: it is pure and cannot trap.
bool may_be_copied(const Expr &node);

// One or more terms, combined by an associative operator.
Interval reduced(const Operator &step, const Interval &term, int64_t count);

// Applies a rule whose value is its operand's.
Interval unchanged(const Operator &identity, const Interval &operand);

} // namespace boundsmith
