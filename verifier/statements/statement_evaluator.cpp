#include "verifier/statements/statement_evaluator.h"

#include "src/ir/operation.h"

#include <fmt/format.h>

namespace boundsmith {

namespace ir = Halide::Internal;

Value StatementEvaluator::computed(const Expr &expr) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        const Value *bound = scope_.find(variable->name);
        return bound != nullptr ? *bound : symbol(*variable);
    }
    // Spelled out, this would be a remainder that the solver has to see through.
    if (const auto *cast = expr.as<ir::Cast>();
        cast != nullptr && cast->type.is_int_or_uint() && cast->type.can_represent(cast->value.type())) {
        return evaluate(cast->value);
    }
    const auto *call = expr.as<ir::Call>();
    if (call != nullptr) {
        if (call->is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped})) {
            return promise(*call);
        }
        if (const Expr *value = passed_through(*call)) {
            return values_of(call->args).at(static_cast<size_t>(value - call->args.data()));
        }
    }
    const bool has_meaning =
        !from_halide(expr.type()).is_opaque() &&
        (literal_value(expr) || as_operation(expr) || (call != nullptr && call->is_intrinsic(ir::Call::mux)));
    return has_meaning ? operated(expr) : opaque(expr, values_of(children_of(expr)));
}

std::string string_in(const Expr &expr) {
    const auto *text = expr.as<ir::StringImm>();
    return text != nullptr ? text->value : "";
}

std::string field_name(const std::string &buffer, std::string_view field, size_t dimension) {
    return fmt::format("{}.{}.{}", buffer, field, dimension);
}

} // namespace boundsmith
