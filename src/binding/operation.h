// Which operator a node of Halide's IR is.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

struct Operation {
    const Operator *op;
    // Of one lane.
    Signature signature;
    std::vector<Expr> operands;
};

// For a node that applies one operator to its operands lane by lane, at types where that has a rule.
std::optional<Operation> as_operation(const Expr &expr);

// For likely, require, print and their like: the argument that is the call's value.
const Expr *passed_through(const Halide::Internal::Call &call);

// The expressions directly below a node.
std::vector<Expr> children_of(const Expr &expr);

// A node like `expr` on other children, with `lanes` lanes. It must be a call, a load or an operator.
Expr with_children(const Expr &expr, const std::vector<Expr> &children, int lanes);

} // namespace boundsmith
