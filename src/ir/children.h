// The shape of an expression, whatever its operators mean.
#pragma once

#include "src/ir/halide_version.h"

namespace boundsmith {

using Halide::Expr;

// For a kind of node that is not known here. They point into it.
std::vector<const Expr *> children_that_halide_visits(const Expr &expr);

// Visits the expressions directly below a node, in the order of Halide's own visitors.
template <class Visit>
void for_each_child(const Expr &expr, Visit visit) {
    namespace ir = Halide::Internal;
    const auto both = [&](const auto *node) {
        visit(node->a);
        visit(node->b);
    };
    const auto each = [&](const std::vector<Expr> &children) {
        for (const Expr &child : children) {
            visit(child);
        }
    };
    switch (expr.node_type()) {
    case ir::IRNodeType::Add:
        return both(expr.as<ir::Add>());
    case ir::IRNodeType::Sub:
        return both(expr.as<ir::Sub>());
    case ir::IRNodeType::Mul:
        return both(expr.as<ir::Mul>());
    case ir::IRNodeType::Div:
        return both(expr.as<ir::Div>());
    case ir::IRNodeType::Mod:
        return both(expr.as<ir::Mod>());
    case ir::IRNodeType::Min:
        return both(expr.as<ir::Min>());
    case ir::IRNodeType::Max:
        return both(expr.as<ir::Max>());
    case ir::IRNodeType::EQ:
        return both(expr.as<ir::EQ>());
    case ir::IRNodeType::NE:
        return both(expr.as<ir::NE>());
    case ir::IRNodeType::LT:
        return both(expr.as<ir::LT>());
    case ir::IRNodeType::LE:
        return both(expr.as<ir::LE>());
    case ir::IRNodeType::GT:
        return both(expr.as<ir::GT>());
    case ir::IRNodeType::GE:
        return both(expr.as<ir::GE>());
    case ir::IRNodeType::And:
        return both(expr.as<ir::And>());
    case ir::IRNodeType::Or:
        return both(expr.as<ir::Or>());
    case ir::IRNodeType::Cast:
        return visit(expr.as<ir::Cast>()->value);
    case ir::IRNodeType::Reinterpret:
        return visit(expr.as<ir::Reinterpret>()->value);
    case ir::IRNodeType::Broadcast:
        return visit(expr.as<ir::Broadcast>()->value);
    case ir::IRNodeType::VectorReduce:
        return visit(expr.as<ir::VectorReduce>()->value);
    case ir::IRNodeType::Not:
        return visit(expr.as<ir::Not>()->a);
    case ir::IRNodeType::Select:
        visit(expr.as<ir::Select>()->condition);
        visit(expr.as<ir::Select>()->true_value);
        return visit(expr.as<ir::Select>()->false_value);
    case ir::IRNodeType::Load:
        visit(expr.as<ir::Load>()->predicate);
        return visit(expr.as<ir::Load>()->index);
    case ir::IRNodeType::Ramp:
        visit(expr.as<ir::Ramp>()->base);
        return visit(expr.as<ir::Ramp>()->stride);
    case ir::IRNodeType::Let:
        visit(expr.as<ir::Let>()->value);
        return visit(expr.as<ir::Let>()->body);
    case ir::IRNodeType::Call:
        if (tags_strict_floats && tagged_step_in(expr) != nullptr) {
            return for_each_child(expr.as<ir::Call>()->args[0], visit);
        }
        return each(expr.as<ir::Call>()->args);
    case ir::IRNodeType::Shuffle:
        return each(expr.as<ir::Shuffle>()->vectors);
    case ir::IRNodeType::IntImm:
    case ir::IRNodeType::UIntImm:
    case ir::IRNodeType::FloatImm:
    case ir::IRNodeType::StringImm:
    case ir::IRNodeType::Variable:
        return;
    default:
        for (const Expr *child : children_that_halide_visits(expr)) {
            visit(*child);
        }
    }
}

// Searches as a tree.
template <class Node, class Test>
bool has_node(const Expr &expr, const Test &test) {
    bool found = expr.as<Node>() != nullptr && test(*expr.as<Node>());
    for_each_child(expr, [&](const Expr &child) { found = found || has_node<Node>(child, test); });
    return found;
}

std::vector<Expr> children_of(const Expr &expr);

// The variables that no let inside it binds.
std::map<std::string, Halide::Type> free_variables(const Expr &expr);

// Counts as a tree, and stops at the limit.
bool is_no_larger_than(const Expr &expr, size_t most_nodes);

// Whether it is small, and has the same value each time that it is evaluated in one scope.
bool is_repeatable(const Expr &expr, size_t most_nodes, bool funcs_stand_still);

} // namespace boundsmith
