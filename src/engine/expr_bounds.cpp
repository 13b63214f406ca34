#include "src/engine/expr_bounds.h"

#include "src/engine/leaves.h"
#include "src/engine/share_through_lets.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Whether interval arithmetic is exact on it as it stands, so that the simplifier has nothing to add: it
// is small, names no variable twice, and has no operator that sees alignment.
bool is_uncorrelated(const Expr &expr, std::vector<const std::string *> &names) {
    constexpr size_t most_leaves = 16;
    if (const auto *variable = expr.as<ir::Variable>()) {
        const bool is_new = std::none_of(names.begin(), names.end(), [&](const std::string *name) {
            return name != nullptr && *name == variable->name;
        });
        names.push_back(&variable->name);
        return is_new && names.size() <= most_leaves;
    }
    const auto *call = expr.as<ir::Call>();
    if (is_literal(expr) || (call != nullptr && call->call_type == ir::Call::Extern) ||
        expr.as<ir::Load>() != nullptr) {
        names.push_back(nullptr);
        return names.size() <= most_leaves;
    }
    using Node = ir::IRNodeType;
    constexpr std::array exact{Node::Add, Node::Sub, Node::Mul, Node::Div, Node::Min, Node::Max};
    bool is_exact =
        expr.type() == Halide::Int(32) &&
        std::find(exact.begin(), exact.end(), expr.node_type()) != exact.end() &&
        is_no_larger_than(expr, 2 * most_leaves);
    for_each_child(expr, [&](const Expr &child) { is_exact = is_exact && is_uncorrelated(child, names); });
    return is_exact;
}

} // namespace

HalideInterval to_halide(const Interval &interval, Halide::Type type, const Expr &original) {
    const auto spelled = [&](const End &end) {
        return original.defined() && end.node.same_as(original) ? original : share_through_lets(end.expr());
    };
    if (interval.is_point().is_true()) {
        return HalideInterval::single_point(spelled(interval.lo));
    }
    const bool has_lo = interval.lo.present.is_true();
    const bool has_hi = interval.hi.present.is_true();
    if (!has_lo && !has_hi && type.is_int_or_uint() && type.bits() <= 16) {
        return {type.min(), type.max()};
    }
    // Halide expects a uint32 of which nothing is known to have no lower end either.
    if (!has_hi && interval.is_constant().is_true() &&
        interval.range.contains(limits(interval.type)).is_true()) {
        return HalideInterval::everything();
    }
    return {has_lo ? spelled(interval.lo) : HalideInterval::neg_inf(),
            has_hi ? spelled(interval.hi) : HalideInterval::pos_inf()};
}

HalideInterval bounds_of_expr_in_scope(
    const Expr &expr, const IntervalScope &scope, const FuncValueBounds &func_bounds, bool constant_mode,
    StepListener listener) {
    Walker walker(scope, func_bounds, {.constant_mode = constant_mode, .listener = std::move(listener)});
    return to_halide(walker.bound(expr).interval, expr.type().element_of(), expr);
}

HalideInterval find_constant_bounds(const Expr &expr, const IntervalScope &scope) {
    if (expr.type().is_handle()) {
        return HalideInterval::everything();
    }
    std::vector<const std::string *> names;
    const Expr prepared =
        is_uncorrelated(expr, names)
            ? expr
            : ir::bound_correlated_differences(ir::simplify(ir::remove_likelies(expr)));
    const HalideInterval bounds = boundsmith::bounds_of_expr_in_scope(prepared, scope, {}, true);
    return {is_literal(bounds.min) ? bounds.min : HalideInterval::neg_inf(),
            is_literal(bounds.max) ? bounds.max : HalideInterval::pos_inf()};
}

} // namespace boundsmith
