#include "src/ir/operation.h"

#include "src/ir/halide_version.h"

#include <unordered_map>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

struct Spellings {
    std::unordered_map<ir::IRNodeType, const Operator *> nodes;
    std::unordered_map<std::string, const Operator *> intrinsics;
    std::unordered_map<std::string, const Operator *> math_functions;
};

Spellings index_operators() {
    Spellings spellings;
    for (const Operator *op : Operator::all()) {
        const Syntax &syntax = op->definition.syntax;
        if (syntax.form == Syntax::Form::node) {
            spellings.nodes.emplace(syntax.node_type, op);
        } else if (syntax.form == Syntax::Form::intrinsic) {
            spellings.intrinsics.emplace(syntax.name, op);
        } else if (syntax.form == Syntax::Form::math_function) {
            for (const Type type : types::ieee_floats) {
                spellings.math_functions.emplace(syntax.call_name(type), op);
            }
        }
    }
    spellings.intrinsics.emplace(strict_cast, spellings.nodes.at(ir::IRNodeType::Cast));
    return spellings;
}

template <class Key>
const Operator *lookup(const std::unordered_map<Key, const Operator *> &table, const Key &key) {
    const auto found = table.find(key);
    return found == table.end() ? nullptr : found->second;
}

const Operator *operator_of(const Expr &expr) {
    static const Spellings spellings = index_operators();
    const auto *call = expr.as<ir::Call>();
    if (call == nullptr) {
        return lookup(spellings.nodes, expr.node_type());
    }
    if (const StrictStep *step = tagged_step_in(expr)) {
        return spellings.intrinsics.at(step->intrinsic);
    }
    if (call->is_intrinsic()) {
        return lookup(spellings.intrinsics, call->name);
    }
    return call->call_type == ir::Call::PureExtern ? lookup(spellings.math_functions, call->name) : nullptr;
}

} // namespace

std::optional<Operation> as_operation(const Expr &expr) {
    const Operator *op = operator_of(expr);
    if (op == nullptr) {
        return std::nullopt;
    }
    const auto *call = expr.as<ir::Call>();
    const auto *reinterpret = expr.as<ir::Reinterpret>();
    const bool regroups_lanes =
        reinterpret != nullptr && reinterpret->value.type().lanes() != expr.type().lanes();
    if (regroups_lanes || (call != nullptr && call->args.size() > Operator::max_operands)) {
        return std::nullopt;
    }
    Operation operation{op, {from_halide(expr.type()), {}}, {}};
    Signature &signature = operation.signature;
    for_each_child(expr, [&](const Expr &operand) {
        operation.written.at(signature.arity()) = &operand;
        signature.push_back(from_halide(operand.type()));
    });
    if (signature.arity() == 2 && call != nullptr && call->is_intrinsic(ir::Call::if_then_else)) {
        operation.zero = ir::make_zero(expr.type());
        signature.push_back(signature.result);
    }
    return op->accepts(signature) ? std::optional(std::move(operation)) : std::nullopt;
}

const Expr *passed_through(const ir::Call &call) {
    if (call.is_intrinsic({ir::Call::likely, ir::Call::likely_if_innermost, ir::Call::memoize_expr}) ||
        (is_strict_float_tag(&call) && tagged_step_in(&call) == nullptr)) {
        return &call.args.at(0);
    }
    return call.is_intrinsic({ir::Call::return_second, ir::Call::require}) ? &call.args.at(1) : nullptr;
}

Expr with_children(const Expr &expr, const std::vector<Expr> &children, int lanes) {
    const Halide::Type type = expr.type().with_lanes(lanes);
    if (const StrictStep *step = children.size() == 2 ? tagged_step_in(expr) : nullptr) {
        return Halide::strict_float(step->make(children[0], children[1]));
    }
    if (const auto *call = expr.as<ir::Call>()) {
        return ir::Call::make(type, call->name, children, call->call_type, call->func, call->value_index,
                              call->image, call->param);
    }
    if (const auto *load = expr.as<ir::Load>()) {
        return load_like(*load, type, children.at(1), children.at(0), {});
    }
    return Syntax::node(expr.node_type()).make(type, children);
}

Expr with_arguments(const ir::Call *call, const std::vector<Expr> &arguments) {
    const bool is_unchanged = std::ranges::equal(arguments, call->args, std::mem_fn(&Expr::same_as));
    return is_unchanged ? call : with_children(call, arguments, call->type.lanes());
}

} // namespace boundsmith
