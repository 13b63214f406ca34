#include "verifier/parser/parser.h"

#include "verifier/parser/grammar.h"

namespace boundsmith {

Halide::Expr parse_expr_as_written(std::string_view text, const VariableTypes &declared) {
    const parser::TokenStream start(text);
    return parser::with_either_half_type([&](Halide::Type half) {
        parser::TokenStream tokens = start;
        parser::Grammar grammar(tokens, declared, {.plain = Halide::Int(32), .half = half});
        const parser::Operand whole = grammar.expression();
        tokens.expect_bound("an operator or the end of the expression");
        return whole.expr();
    });
}

Halide::Expr parse_expr(std::string_view text, const VariableTypes &declared) {
    return parser::without_shadowing(parse_expr_as_written(text, declared));
}

} // namespace boundsmith
