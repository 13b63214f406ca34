// Which operator a node of Halide's IR is.
#pragma once

#include "rules/core/operator.h"
#include "src/ir/children.h"

namespace boundsmith {

struct Operation {
    const Operator *op;
    // Of one lane.
    Signature signature;
    // They point into the node. Two-argument if_then_else has no third, which is zero.
    std::array<const Expr *, Operator::max_operands> written;
    Expr zero{};

    const Expr &operand(size_t index) const {
        return written.at(index) != nullptr ? *written.at(index) : zero;
    }
};

// For a node that applies one operator to its operands lane by lane, at types where that has a rule.
std::optional<Operation> as_operation(const Expr &expr);

// For likely, require, print and their like: the argument that is the call's value.
const Expr *passed_through(const Halide::Internal::Call &call);

// A node like `expr` on other children, with `lanes` lanes. It must be a call, a load or an operator.
Expr with_children(const Expr &expr, const std::vector<Expr> &children, int lanes);
// The call itself, if those are its arguments.
Expr with_arguments(const Halide::Internal::Call *call, const std::vector<Expr> &arguments);

} // namespace boundsmith
