#include "src/bounds/constant_bounds.h"

#include "src/bounds/expr_bounds.h"
#include "src/bounds/leaves.h"
#include "src/bounds/plain_range.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Nothing for an entry that is inverted, or has a bound that is not a literal.
std::optional<Range> range_in_scope(const ir::Variable &variable, const IntervalScope &scope) {
    const Range declared = declared_range(variable);
    const HalideInterval *entry = scope.find(variable.name);
    if (entry == nullptr) {
        return declared;
    }
    const auto bound = [](const Expr &given, bool present, const Num &otherwise) {
        return !present ? std::optional(otherwise)
               : given.type() == Halide::Int(32)
                   ? literal_value(given)
                   : std::nullopt;
    };
    const std::optional<Num> lo = bound(entry->min, entry->has_lower_bound(), declared.lo);
    const std::optional<Num> hi = bound(entry->max, entry->has_upper_bound(), declared.hi);
    return lo && hi && (*lo <= *hi).is_true() && !variable.param.defined()
               ? std::optional(Range{*lo, *hi})
               : std::nullopt;
}

// Where no value occurs twice, interval arithmetic is exact and the simplifier has nothing to add.
std::optional<Range> uncorrelated_range(const Expr &expr, const IntervalScope &scope) {
    std::vector<const Expr *> leaves;
    return plain_range(expr, [&](const Expr &leaf) -> std::optional<Range> {
        const auto *variable = leaf.as<ir::Variable>();
        const auto *call = leaf.as<ir::Call>();
        const bool is_unknown = call != nullptr && call->call_type == ir::Call::Extern;
        if ((variable == nullptr && !is_unknown) ||
            std::any_of(leaves.begin(), leaves.end(), [&](const Expr *seen) {
                return ir::graph_equal(*seen, leaf);
            })) {
            return std::nullopt;
        }
        leaves.push_back(&leaf);
        return is_unknown ? anything(types::int32) : range_in_scope(*variable, scope);
    });
}

// The simplifier tightens bounds by cancelling a variable against itself, and by knowing alignment.
bool may_gain_from_simplifying(const Expr &expr, std::vector<const std::string *> &names) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        names.push_back(&variable->name);
        return std::any_of(names.begin(), names.end() - 1, [&](const std::string *name) {
            return *name == variable->name;
        });
    }
    const auto *call = expr.as<ir::Call>();
    if (expr.as<ir::Load>() != nullptr || (call != nullptr && call->call_type == ir::Call::Extern)) {
        return false;
    }
    bool may = expr.as<ir::Mod>() != nullptr || expr.as<ir::Let>() != nullptr ||
               (call != nullptr && call->is_intrinsic(ir::Call::bitwise_and));
    for_each_child(expr, [&](const Expr &child) { may = may || may_gain_from_simplifying(child, names); });
    return may;
}

} // namespace

HalideInterval find_constant_bounds(const Expr &expr, const IntervalScope &scope) {
    if (expr.type().is_handle()) {
        return HalideInterval::everything();
    }
    if (const std::optional<Range> range = uncorrelated_range(expr, scope)) {
        const Type type = types::int32;
        return to_halide(
            settle(Interval{type, Bound::missing(type), Bound::missing(type), *range}), expr.type());
    }
    constexpr size_t largest_checked = 256;
    std::vector<const std::string *> names;
    const bool is_ready = is_no_larger_than(expr, largest_checked) && !may_gain_from_simplifying(expr, names);
    const Expr prepared =
        is_ready ? expr : ir::bound_correlated_differences(ir::simplify(ir::remove_likelies(expr)));
    const HalideInterval bounds = boundsmith::bounds_of_expr_in_scope(prepared, scope, {}, true);
    return {is_literal(bounds.min) ? bounds.min : HalideInterval::neg_inf(),
            is_literal(bounds.max) ? bounds.max : HalideInterval::pos_inf()};
}

} // namespace boundsmith
