// The precedence and typing of operators and conversions.
#pragma once

#include "verifier/parser/operand.h"

namespace boundsmith::parser {

// C's levels, loosest first.
enum class Precedence { None, Or, And, BitOr, BitXor, BitAnd, Equality, Order, Shift, Sum, Product };

// None unless the token is a binary operator.
Precedence precedence_of(const Token &token);

Halide::Expr make_binary(const Token &symbol, const Operand &left, const Operand &right);
Halide::Expr make_unary(const Token &symbol, Operand operand);
Halide::Expr make_cast(Halide::Type type, Operand operand, size_t position);
Halide::Expr make_reinterpret(Halide::Type type, Operand operand, size_t position);

} // namespace boundsmith::parser
