#include "src/ranges/rearranger.h"

#include "src/ir/halide_version.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// An operator on literals is its value, unless that overflows.
Expr folded(const Expr &expr) {
    bool has_only_literals = expr.type() == Halide::Int(32) || expr.type() == Halide::Bool();
    std::vector<Num> values;
    for_each_child(expr, [&](const Expr &child) {
        has_only_literals = has_only_literals && child.as<ir::IntImm>() != nullptr;
        if (has_only_literals) {
            values.emplace_back(child.as<ir::IntImm>()->value);
        }
    });
    const std::optional<Operation> operation =
        has_only_literals && values.size() == 2 ? as_operation(expr) : std::nullopt;
    if (!operation) {
        return expr;
    }
    const Meaning meaning = operation->op->definition.meaning(operation->signature, values);
    return meaning.defined.is_true() && !meaning.latitude
               ? make_literal(operation->signature.result, meaning.value)
               : expr;
}

// Rebuilds one node.
class OperandMapper : public ir::IRMutator {
public:
    explicit OperandMapper(std::function<Expr(const Expr &)> map) : map_(std::move(map)) {}

    Expr rebuilt(const Expr &node) { return IRMutator::mutate(node); }

private:
    using IRMutator::mutate;
    Expr mutate(const Expr &operand) override { return map_(operand); }

    std::function<Expr(const Expr &)> map_;
};

} // namespace

Rearranger::Rearranger(const std::string &variable, const ir::Scope<Expr> &definitions,
                       IsUnsteady is_unsteady)
    : variable_(variable), definitions_(definitions), is_unsteady_(std::move(is_unsteady)) {}

Expr Rearranger::mutate(const Expr &expr) {
    if (const auto known = expanded_.find(expr.get()); known != expanded_.end()) {
        return known->second.second;
    }
    Expr result = IRMutator::mutate(expr);
    expanded_.try_emplace(expr.get(), expr, result);
    return result;
}

Expr Rearranger::visit(const ir::Variable *name) {
    if (const Expr *value = lets_.find(name->name)) {
        return *value;
    }
    const Expr *definition = name->name == variable_ ? nullptr : definitions_.find(name->name);
    return definition != nullptr ? mutate(*definition) : name;
}

// One node may mean two things on the two sides of a let.
Expr Rearranger::visit(const ir::Let *let) {
    const ir::ScopedBinding<Expr> named(lets_, let->name, mutate(let->value));
    expanded_.clear();
    Expr body = mutate(let->body);
    expanded_.clear();
    return body;
}

Expr Rearranger::visit(const ir::Call *call) {
    return ir::Call::as_tag(call) != nullptr && !is_strict_float_tag(call)
               ? mutate(call->args[0])
               : IRMutator::visit(call);
}

int Rearranger::uses(const Expr &expr) {
    constexpr int many = 2;
    if (const auto *name = expr.as<ir::Variable>()) {
        return name->name == variable_ ? 1 : 0;
    }
    if (expr.as<ir::IntImm>() != nullptr) {
        return 0;
    }
    if (const auto known = uses_.find(expr.get()); known != uses_.end()) {
        return known->second.second;
    }
    const auto *load = expr.as<ir::Load>();
    const auto *call = expr.as<ir::Call>();
    const bool may_change =
        is_unsteady_ &&
        ((load != nullptr && is_unsteady_(*load)) ||
         (call != nullptr && !call->is_pure() && !call->name.starts_with("_halide_buffer_get_")));
    int count = may_change ? many : 0;
    for_each_child(expr, [&](const Expr &child) { count = std::min(count + uses(child), many); });
    uses_.try_emplace(expr.get(), expr, count);
    return count;
}

bool Rearranger::matches(const Rewrite &rule, const Expr &pattern, const Expr &expr, Operands &operands) {
    if (const auto *wildcard = pattern.as<ir::Variable>()) {
        Expr &operand = operands.at(rule.position_of(*wildcard));
        if (operand.defined()) {
            return ir::graph_equal(operand, expr);
        }
        operand = expr;
        const Rewrite::Role role = Rewrite::role_of(*wildcard);
        return expr.type() == pattern.type() &&
               (role == Rewrite::Role::literal
                    ? expr.as<ir::IntImm>() != nullptr
                    : varies(expr) == (role == Rewrite::Role::varying));
    }
    if (pattern.node_type() != expr.node_type()) {
        return false;
    }
    // Every operator in a pattern has two operands.
    std::array<const Expr *, 4> sides{};
    size_t count = 0;
    for (const Expr *node : {&pattern, &expr}) {
        for_each_child(*node, [&](const Expr &side) { sides.at(count++) = &side; });
    }
    return matches(rule, *sides[0], *sides[2], operands) && matches(rule, *sides[1], *sides[3], operands);
}

Expr Rearranger::rewritten(const Expr &expr, const std::list<Rewrite> &rules) {
    for (const Rewrite &rule : rules) {
        if (rule.pattern().node_type() != expr.node_type() || steps_left_ <= 0) {
            continue;
        }
        Operands operands;
        if (!matches(rule, rule.pattern(), expr, operands)) {
            continue;
        }
        if (Expr result = rule.apply({operands.data(), rule.arity()}); result.defined()) {
            steps_left_--;
            return result;
        }
    }
    return {};
}

Expr Rearranger::with_rearranged_operands(const Expr &expr) {
    return OperandMapper([this](const Expr &operand) { return rearranged(operand); }).rebuilt(expr);
}

Expr Rearranger::rearranged(const Expr &expr) {
    if (expr.as<ir::Variable>() != nullptr || expr.as<ir::IntImm>() != nullptr) {
        return expr;
    }
    if (const auto known = rearranged_.find(expr.get()); known != rearranged_.end()) {
        return known->second.second;
    }
    Expr result = with_rearranged_operands(expr);
    if (!varies(result)) {
        result = folded(result);
    } else if (const Expr next = rewritten(result, solving::rearrangements()); next.defined()) {
        result = rearranged(next);
    }
    rearranged_.try_emplace(expr.get(), expr, result);
    rearranged_.try_emplace(result.get(), result, result);
    return result;
}

Expr Rearranger::split_into_cases(const Expr &comparison) {
    return rewritten(comparison, solving::case_splits());
}

} // namespace boundsmith
