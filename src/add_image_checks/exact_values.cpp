#include "src/add_image_checks/exact_values.h"

#include "rules/ideal.h"
#include "rules/operators.h"
#include "src/bounds/doubts.h"
#include "src/bounds/leaves.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using types::int32;

bool is_tame(const Range &constant) {
    return Range{-largest_tame_constant, largest_tame_constant}.contains(constant).is_true();
}

Expr wide_form(const Expr &expr, const Exact &exact) {
    return exact.wide.defined() ? exact.wide : Halide::cast<int64_t>(expr);
}

Exact coordinate(const Range &range = limits(int32)) {
    return {.range = range.within(-farthest_coordinate, farthest_coordinate), .is_wild = false};
}

Range any_value(const Expr &expr) {
    const Type type = from_halide(expr.type());
    return type.is_opaque() ? Range{} : limits(type);
}

template <class Node>
Exact combined(const Node &node, const Exact &a, const Exact &b, const Range &ideal) {
    if (!a.is_wild && !b.is_wild) {
        return coordinate(ideal);
    }
    const bool is_exact = fits(int32, ideal).is_true() && !a.wide.defined() && !b.wide.defined();
    return {ideal, is_exact ? Expr() : Node::make(wide_form(node.a, a), wide_form(node.b, b)),
            both_hold(a.holds, b.holds)};
}

} // namespace

bool is_wild_source(const Expr &node) {
    if (const auto *variable = node.as<ir::Variable>()) {
        return is_scalar_param(*variable) && !node.type().is_bool();
    }
    if (const auto *call = node.as<ir::Call>()) {
        return call->call_type != ir::Call::Extern && passed_through(*call) == nullptr &&
               !call->is_intrinsic({ir::Call::promise_clamped, ir::Call::abs});
    }
    return is_literal(node) && !node.type().is_handle() && !is_tame(literal_interval(node)->range);
}

Expr both_hold(const Expr &a, const Expr &b) {
    return !a.defined() ? b : !b.defined() || a.same_as(b) ? a : ir::And::make(a, b);
}

Expr ExactValues::fits(const Expr &expr) {
    return settled(expr).holds;
}

std::vector<std::pair<std::string, Expr>> ExactValues::bind(const std::string &name, const Expr &value) {
    Exact known = !value.defined() || value.type().is_handle() ? Exact{} : exact(value);
    std::vector<std::pair<std::string, Expr>> lets;
    for (const auto &[part, suffix] : {std::pair(&known.wide, ".exact"), std::pair(&known.holds, ".fits")}) {
        if (part->defined() && part->as<ir::Variable>() == nullptr) {
            lets.emplace_back(name + suffix, *part);
            *part = ir::Variable::make(part->type(), lets.back().first);
        }
    }
    names_.push(name, std::move(known));
    return lets;
}

Exact ExactValues::settled(const Expr &expr) {
    Exact known = exact(expr);
    if (!known.wide.defined()) {
        return known;
    }
    const Range whole = limits(int32);
    if ((known.range.lo < whole.lo).is_true()) {
        known.holds = both_hold(known.holds, ir::LE::make(make_literal(types::int64, whole.lo), known.wide));
    }
    if ((known.range.hi > whole.hi).is_true()) {
        known.holds = both_hold(known.holds, ir::LE::make(known.wide, make_literal(types::int64, whole.hi)));
    }
    return {known.range.within(whole), {}, known.holds};
}

Exact ExactValues::of_variable(const ir::Variable &variable) const {
    if (const Exact *known = names_.find(variable.name)) {
        return *known;
    }
    const bool is_coordinate =
        wild_ != Wild::all && variable.type == Halide::Int(32) && !is_scalar_param(variable);
    return is_coordinate ? coordinate() : Exact{declared_range(variable)};
}

Exact ExactValues::of_let(const ir::Let &let) {
    const auto lets = bind(let.name, let.value);
    Exact known = exact(let.body);
    unbind(let.name);
    for (Expr *part : {&known.wide, &known.holds}) {
        for (auto extra = lets.rbegin(); part->defined() && extra != lets.rend(); ++extra) {
            *part = ir::Let::make(extra->first, extra->second, *part);
        }
        *part = part->defined() ? ir::Let::make(let.name, let.value, *part) : *part;
    }
    return known;
}

Exact ExactValues::of_other(const Expr &expr) {
    std::vector<Exact> operands;
    // The simplifier turns x + 1 <= limit into x < limit + 1, and a limit of 2^31 - 1 is common. Stock makes
    // the same comparison, and its region is mostly just larger for it.
    const bool compares = expr.type().is_bool();
    for_each_child(expr, [&](const Expr &child) {
        const Exact operand = compares ? exact(child) : settled(child);
        operands.push_back(
            {operand.wide.defined() ? limits(int32) : operand.range, {}, operand.holds, operand.is_wild});
    });
    Exact known{any_value(expr)};
    // An arm that is not chosen may overflow.
    if (const auto *select = expr.as<ir::Select>();
        select != nullptr && (operands[1].holds.defined() || operands[2].holds.defined())) {
        const auto of_arm = [](const Exact &arm) {
            return arm.holds.defined() ? arm.holds : ir::const_true();
        };
        known.holds = both_hold(
            operands[0].holds, ir::Select::make(select->condition, of_arm(operands[1]), of_arm(operands[2])));
    } else {
        for (const Exact &operand : operands) {
            known.holds = both_hold(known.holds, operand.holds);
        }
    }
    if (const auto *call = expr.as<ir::Call>(); call != nullptr && passed_through(*call) != nullptr) {
        const Exact &passed = operands.at(static_cast<size_t>(passed_through(*call) - call->args.data()));
        known.range = passed.range;
        known.is_wild = passed.is_wild || known.holds.defined();
    } else if (call != nullptr && call->call_type == ir::Call::Extern && expr.type() == Halide::Int(32)) {
        // A field of a buffer, such as an extern stage has asked for.
        known.range = coordinate().range;
        known.is_wild = false;
    } else if (const std::optional<Operation> operation = as_operation(expr);
               operation && operands.size() == operation->signature.arity()) {
        std::vector<Range> ranges;
        ranges.reserve(operands.size());
        for (const Exact &operand : operands) {
            ranges.push_back(operand.range);
        }
        known.range = operation->op->range.call(operation->signature, ranges);
        known.is_wild = std::any_of(operands.begin(), operands.end(), std::mem_fn(&Exact::is_wild));
    }
    return known;
}

Exact ExactValues::exact(const Expr &expr) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        return of_variable(*variable);
    }
    if (const auto *let = expr.as<ir::Let>()) {
        return of_let(*let);
    }
    if (is_literal(expr)) {
        const Range value = literal_interval(expr)->range;
        return {.range = value, .is_wild = !is_tame(value)};
    }
    if (expr.type() != Halide::Int(32)) {
        return of_other(expr);
    }
    if (const auto *add = expr.as<ir::Add>()) {
        const Exact a = exact(add->a);
        const Exact b = exact(add->b);
        return combined(*add, a, b, sum(a.range, b.range));
    }
    if (const auto *sub = expr.as<ir::Sub>()) {
        const Exact a = exact(sub->a);
        const Exact b = exact(sub->b);
        return combined(*sub, a, b, difference(a.range, b.range));
    }
    if (const auto *mul = expr.as<ir::Mul>()) {
        Exact a = settled(mul->a);
        const Exact b = settled(mul->b);
        a.is_wild = a.is_wild || (wild_ == Wild::params_and_products && !is_literal(mul->b));
        return combined(*mul, a, b, product(a.range, b.range));
    }
    return of_other(expr);
}

} // namespace boundsmith
