#include "verifier/parser/operators.h"

#include "verifier/parser/calls.h"
#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <array>

namespace boundsmith::parser {
namespace {

using namespace Halide::Internal;
using Halide::Expr;
using Halide::Type;

struct BinaryOperator {
    std::string_view symbol;
    Precedence precedence;
    Domain domain;
    Expr (*make_node)(Expr, Expr);
    std::string_view intrinsic = {}; // For the operators that have no node of their own.
};

constexpr auto binary_operators = std::to_array<BinaryOperator>({
    {"||", Precedence::Or, Domain::Booleans, Or::make},
    {"&&", Precedence::And, Domain::Booleans, And::make},
    {"|", Precedence::BitOr, Domain::Integers, nullptr, "bitwise_or"},
    {"^", Precedence::BitXor, Domain::Integers, nullptr, "bitwise_xor"},
    {"&", Precedence::BitAnd, Domain::Integers, nullptr, "bitwise_and"},
    {"==", Precedence::Equality, Domain::Any, EQ::make},
    {"!=", Precedence::Equality, Domain::Any, NE::make},
    {"<", Precedence::Order, Domain::Numbers, LT::make},
    {"<=", Precedence::Order, Domain::Numbers, LE::make},
    {">", Precedence::Order, Domain::Numbers, GT::make},
    {">=", Precedence::Order, Domain::Numbers, GE::make},
    {"<<", Precedence::Shift, Domain::Integers, nullptr, "shift_left"},
    {">>", Precedence::Shift, Domain::Integers, nullptr, "shift_right"},
    {"+", Precedence::Sum, Domain::Numbers, Add::make},
    {"-", Precedence::Sum, Domain::Numbers, Sub::make},
    {"*", Precedence::Product, Domain::Numbers, Mul::make},
    {"/", Precedence::Product, Domain::Numbers, Div::make},
    {"%", Precedence::Product, Domain::Numbers, Mod::make},
});

const BinaryOperator *find_operator(const Token &token) {
    for (const BinaryOperator &candidate : binary_operators) {
        if (token.text == candidate.symbol) {
            return &candidate;
        }
    }
    return nullptr;
}

Expr call_intrinsic(std::string_view name, const Token &symbol, std::vector<Operand> operands) {
    CallSite site{symbol.text, symbol.position, std::nullopt, std::move(operands)};
    return make_intrinsic(name, site);
}

} // namespace

Precedence precedence_of(const Token &token) {
    const BinaryOperator *found = find_operator(token);
    return found ? found->precedence : Precedence::None;
}

Expr make_binary(const Token &symbol, const Operand &left, const Operand &right) {
    const BinaryOperator &op = *find_operator(symbol);
    if (!op.make_node) {
        return call_intrinsic(op.intrinsic, symbol, {left, right});
    }
    std::array operands = {left, right};
    unify(operands, op.domain, symbol.text);
    return op.make_node(operands[0].expr(), operands[1].expr());
}

Expr make_unary(const Token &symbol, Operand operand) {
    if (symbol.is("~")) {
        return call_intrinsic("bitwise_not", symbol, {operand});
    }
    if (symbol.is("!")) {
        unify({&operand, 1}, Domain::Booleans, symbol.text);
        return Not::make(operand.expr());
    }
    require(Domain::Numbers, operand, symbol.text);
    if (symbol.is("+")) {
        return operand.expr();
    }
    const Number zero({TokenKind::Number, "0", symbol.position}, false, symbol.position);
    return make_binary(symbol, Operand(zero, Halide::Int(32), symbol.position), operand);
}

Expr make_cast(Type type, Operand operand, size_t position) {
    // int64(5000000000) has only one sensible reading.
    if (const auto &number = operand.number(); number && number->form() == Number::Form::Integer) {
        const auto value = number->as_int64();
        if (!value || !Halide::Int(32).can_represent(*value)) {
            operand.adopt(value ? Halide::Int(64) : Halide::UInt(64));
        }
    }
    const Type from = operand.type();
    if (type.lanes() != from.lanes() || type.is_handle() != from.is_handle()) {
        throw ParseError(
            position,
            fmt::format("cannot cast {} to {}, because {}", type_name(from), type_name(type),
                        type.lanes() != from.lanes() ? "a cast keeps the number of lanes"
                                                     : "only one of them is a handle"));
    }
    return Cast::make(type, operand.expr());
}

Expr make_reinterpret(Type type, Operand operand, size_t position) {
    const auto total_bits = [](Type t) { return t.bits() * t.lanes(); };
    if (!operand.number() && total_bits(type) != total_bits(operand.type())) {
        operand.adopt(type); // The int32 that an untyped load defaults to cannot be right.
    }
    if (total_bits(type) != total_bits(operand.type())) {
        throw ParseError(position, fmt::format("cannot reinterpret {} as {}, because their sizes differ",
                                               type_name(operand.type()), type_name(type)));
    }
    return Reinterpret::make(type, operand.expr());
}

} // namespace boundsmith::parser
