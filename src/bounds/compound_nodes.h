// Nodes that are not one operator on its operands. Each is bounded by applying proved rules in turn.
#pragma once

#include "src/bounds/deduced.h"

namespace boundsmith {

struct CompoundBound {
    Deduced interval;
    std::string_view rule;
};

// The children whose bounds the node's own depend on.
std::vector<Expr> children_that_matter(const Expr &node);

// `operands` are the bounds of those children. A node with no rule is unknown.
CompoundBound bound_compound(const Expr &node, std::span<const Deduced> operands);

// Whether the node may be evaluated anywhere, given operands that may: it is pure and cannot trap.
bool may_be_copied(const Expr &node);

// One or more terms, combined by an associative operator.
Deduced reduced(const Operator &step, const Deduced &term, int64_t count);

// Applies a rule whose value is its operand's.
Deduced unchanged(const Operator &identity, const Deduced &operand);

} // namespace boundsmith
