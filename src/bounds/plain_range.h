// Most index arithmetic needs only its constant range: in constant mode, and wherever nothing varies. The
// range rules alone give that at a fraction of the cost of a walk.
#pragma once

#include "rules/operators.h"

namespace boundsmith {

// Of a box's dimension or a scope's entry that is two int32 literals in order, and far from overflowing. An
// autoscheduler asks about such ones by the hundred thousand.
inline std::optional<Range> literal_range(const Halide::Internal::Interval &bounds) {
    constexpr int64_t far = 1 << 29;
    const auto *lo = bounds.min.as<Halide::Internal::IntImm>();
    const auto *hi = bounds.max.as<Halide::Internal::IntImm>();
    const bool is_plain =
        lo != nullptr && hi != nullptr && lo->type.bits() == 32 && hi->type.bits() == 32 &&
        -far < lo->value && lo->value <= hi->value && hi->value < far;
    return is_plain ? std::optional(Range{lo->value, hi->value}) : std::nullopt;
}

// For a small tree of int32 arithmetic, and nothing for any other. `of_leaf` gives the range of a node that
// is no such operator and no literal, or nothing.
template <class OfLeaf>
std::optional<Range> plain_range(const Expr &expr, OfLeaf &of_leaf, int &room) {
    namespace ir = Halide::Internal;
    const auto by = [&](const Operator &op, const auto *node) -> std::optional<Range> {
        const std::optional<Range> a = plain_range(node->a, of_leaf, room);
        const std::optional<Range> b = a ? plain_range(node->b, of_leaf, room) : a;
        static const Signature signature(types::int32, {types::int32, types::int32});
        return a && b ? std::optional(op.range_at(signature, *a, *b)) : std::nullopt;
    };
    if (--room < 0 || expr.type() != Halide::Int(32)) {
        return std::nullopt;
    }
    switch (expr.node_type()) {
    case ir::IRNodeType::IntImm:
        return Range::of(expr.as<ir::IntImm>()->value);
    case ir::IRNodeType::Add:
        return by(ops::add, expr.as<ir::Add>());
    case ir::IRNodeType::Sub:
        return by(ops::sub, expr.as<ir::Sub>());
    case ir::IRNodeType::Mul:
        return by(ops::mul, expr.as<ir::Mul>());
    case ir::IRNodeType::Div:
        return by(ops::div, expr.as<ir::Div>());
    case ir::IRNodeType::Min:
        return by(ops::min, expr.as<ir::Min>());
    case ir::IRNodeType::Max:
        return by(ops::max, expr.as<ir::Max>());
    default:
        return of_leaf(expr);
    }
}

template <class OfLeaf>
std::optional<Range> plain_range(const Expr &expr, OfLeaf of_leaf) {
    int room = 48;
    return plain_range(expr, of_leaf, room);
}

} // namespace boundsmith
