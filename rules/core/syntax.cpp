#include "rules/core/syntax.h"

#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;

Expr make_node(ir::IRNodeType node_type, Halide::Type result, const std::vector<Expr> &operands) {
    const Expr &a = operands.front();
    const Expr &b = operands.back();
    switch (node_type) {
    case ir::IRNodeType::Cast:
        return ir::Cast::make(result, a);
    case ir::IRNodeType::Reinterpret:
        return ir::Reinterpret::make(result, a);
    case ir::IRNodeType::Add:
        return ir::Add::make(a, b);
    case ir::IRNodeType::Sub:
        return ir::Sub::make(a, b);
    case ir::IRNodeType::Mul:
        return ir::Mul::make(a, b);
    case ir::IRNodeType::Div:
        return ir::Div::make(a, b);
    case ir::IRNodeType::Mod:
        return ir::Mod::make(a, b);
    case ir::IRNodeType::Min:
        return ir::Min::make(a, b);
    case ir::IRNodeType::Max:
        return ir::Max::make(a, b);
    case ir::IRNodeType::EQ:
        return ir::EQ::make(a, b);
    case ir::IRNodeType::NE:
        return ir::NE::make(a, b);
    case ir::IRNodeType::LT:
        return ir::LT::make(a, b);
    case ir::IRNodeType::LE:
        return ir::LE::make(a, b);
    case ir::IRNodeType::GT:
        return ir::GT::make(a, b);
    case ir::IRNodeType::GE:
        return ir::GE::make(a, b);
    case ir::IRNodeType::And:
        return ir::And::make(a, b);
    case ir::IRNodeType::Or:
        return ir::Or::make(a, b);
    case ir::IRNodeType::Not:
        return ir::Not::make(a);
    case ir::IRNodeType::Select:
        return ir::Select::make(a, operands.at(1), b);
    default:
        throw std::logic_error("no operator is spelled as this node");
    }
}

} // namespace

Type from_halide(Halide::Type type) {
    const int bits = type.bits();
    const bool is_machine_width = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    if (type.is_bool()) {
        return types::boolean;
    }
    if (type.is_int_or_uint() && is_machine_width) {
        return (type.is_int() ? types::int8 : types::uint8).with_bits(bits);
    }
    if (type.is_bfloat()) {
        return bits == 16 ? types::bfloat16 : Type{};
    }
    return type.is_float() && bits >= 16 ? types::real.with_bits(bits) : Type{};
}

Halide::Type to_halide(Type type) {
    if (type.is_float()) {
        return type == types::bfloat16 ? Halide::BFloat(type.bits) : Halide::Float(type.bits);
    }
    return type.is_signed() ? Halide::Int(type.bits) : Halide::UInt(type.bits);
}

Expr make_literal(Type type, const Num &known) {
    if (type.is_float()) {
        return ir::FloatImm::make(to_halide(type), known.real());
    }
    const uint64_t bits = known.integer().low_bits();
    if (type.is_signed()) {
        return ir::IntImm::make(to_halide(type), static_cast<int64_t>(bits));
    }
    return ir::UIntImm::make(to_halide(type), bits);
}

std::optional<Num> literal_value(const Expr &expr) {
    if (from_halide(expr.type()).is_opaque()) {
        return std::nullopt;
    }
    if (const auto *literal = expr.as<ir::IntImm>()) {
        return literal->value;
    }
    if (const auto *literal = expr.as<ir::UIntImm>()) {
        return literal->value;
    }
    if (const auto *literal = expr.as<ir::FloatImm>()) {
        return literal->value;
    }
    return std::nullopt;
}

std::string Syntax::call_name(Type result) const {
    return form == Form::math_function ? name + "_f" + std::to_string(result.bits) : name;
}

Expr Syntax::make(Halide::Type result, const std::vector<Expr> &operands) const {
    if (form == Form::none) {
        throw std::logic_error("this operator has no spelling of its own");
    }
    if (form == Form::node) {
        return make_node(node_type, result, operands);
    }
    const auto call_type = form == Form::intrinsic ? ir::Call::PureIntrinsic : ir::Call::PureExtern;
    return in_this_halide(result, call_name(from_halide(result)), operands, call_type);
}

} // namespace boundsmith
