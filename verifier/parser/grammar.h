// Recursive descent over this grammar, building typed nodes as it goes:
//
//   expression = unary {operator unary}
//   unary      = ("-" | "+" | "!" | "~") unary | "(" expression ")" | primary
//   primary    = "let" name "=" expression "in" expression
//              | "reinterpret" "<" type ">" "(" expression ")"
//              | type "(" expression ")"
//              | string | "true" | "false"
//              | [prefix] (["-"] number | name | name "(" [expression {"," expression}] ")" | load)
//   load       = name "[" expression ["aligned" "(" number "," number ")"] "]" ["if" expression]
//   prefix     = "(" type ")"
#pragma once

#include "verifier/parser/calls.h"
#include "verifier/parser/names.h"
#include "verifier/parser/nesting.h"
#include "verifier/parser/operators.h"

namespace boundsmith::parser {

class Grammar {
public:
    Grammar(TokenStream &tokens, const VariableTypes &declared, const DefaultTypes &defaults)
        : tokens_(tokens), defaults_(defaults), names_(declared, defaults.plain) {}

    // Stops at the first operator that binds no tighter than `enclosing`.
    Operand expression(Precedence enclosing = Precedence::None);

    const Names &names() const { return names_; }

private:
    using Prefix = std::optional<Halide::Type>;

    // These recurse, so they keep small frames: max_nesting of them must fit even under a sanitizer.
    Operand subexpression(Precedence enclosing = Precedence::None);
    Operand unary();
    Operand unary_operation();
    Operand parenthesized();
    Operand unprefixed();
    Operand prefixed(Halide::Type prefix, size_t position);
    Operand let();
    Operand reinterpret();
    Operand cast(Halide::Type type, size_t position);
    Operand named(Prefix prefix, size_t position);
    Operand call(const Token &name, Prefix prefix, size_t position);
    Operand load(const Token &name, Prefix prefix, size_t position);

    bool at_number() const;
    Operand number();
    Operand typed_number(Halide::Type type, size_t position);
    Halide::Internal::ModulusRemainder alignment();
    void extend(Operand &left, const Token &symbol, const Operand &right);
    Operand finish_call(const Token &name, CallSite &site);
    Operand checked(const Halide::Expr &tree, size_t position);

    TokenStream &tokens_;
    DefaultTypes defaults_;
    Names names_;
    TreeHeights heights_;
    int open_nodes_ = 0;
    int open_parentheses_ = 0;
};

// Reads the `h` literals that no neighbour types as float16 or, if that fails, as bfloat16.
// When both fail, the reading that got further has the error worth reporting.
template <typename Parse>
auto with_either_half_type(const Parse &parse) {
    try {
        return parse(Halide::Float(16));
    } catch (const ParseError &first) {
        try {
            return parse(Halide::BFloat(16));
        } catch (const ParseError &second) {
            throw ParseError(second.position() > first.position() ? second : first);
        }
    }
}

} // namespace boundsmith::parser
