#include "regions/statement_evaluator.h"

#include "src/binding/operation.h"

#include <fmt/format.h>

namespace boundsmith {

namespace ir = Halide::Internal;

std::vector<Value> StatementEvaluator::evaluate_all(const std::vector<Expr> &exprs) {
    std::vector<Value> values;
    values.reserve(exprs.size());
    for (const Expr &expr : exprs) {
        values.push_back(evaluate(expr));
    }
    return values;
}

Value StatementEvaluator::evaluate(const Expr &expr) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        const Value *bound = scope_.find(variable->name);
        return bound != nullptr ? *bound : symbol(*variable);
    }
    if (const auto *let = expr.as<ir::Let>()) {
        Value value;
        under_lets(let, [&](const Expr &body) { value = evaluate(body); });
        return value;
    }
    // Spelled out, this would be a remainder that the solver has to see through.
    if (const auto *cast = expr.as<ir::Cast>();
        cast != nullptr && cast->type.is_int_or_uint() && cast->type.can_represent(cast->value.type())) {
        return evaluate(cast->value);
    }
    const auto *call = expr.as<ir::Call>();
    if (call != nullptr) {
        if (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image) {
            return read(*call, evaluate_all(call->args));
        }
        if (call->is_intrinsic(ir::Call::if_then_else)) {
            return branch(*call);
        }
        if (call->is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped})) {
            return promise(*call);
        }
        if (const Expr *value = passed_through(*call)) {
            return evaluate_all(call->args).at(static_cast<size_t>(value - call->args.data()));
        }
    }
    const bool has_meaning =
        expr.type().is_scalar() && !from_halide(expr.type()).is_opaque() &&
        (literal_value(expr) || as_operation(expr) || (call != nullptr && call->is_intrinsic(ir::Call::mux)));
    return has_meaning ? compute(expr) : opaque(expr, evaluate_all(children_of(expr)));
}

std::string string_in(const Expr &expr) {
    const auto *text = expr.as<ir::StringImm>();
    return text != nullptr ? text->value : "";
}

std::string field_name(const std::string &buffer, std::string_view field, size_t dimension) {
    return fmt::format("{}.{}.{}", buffer, field, dimension);
}

} // namespace boundsmith
