#include "src/parser/grammar.h"

#include "src/parser/calls.h"
#include "src/parser/type_syntax.h"

#include <fmt/format.h>

namespace boundsmith::parser {

using Halide::Expr;
using Halide::Type;
using Halide::Internal::ModulusRemainder;

Operand Grammar::expression(Precedence enclosing) {
    Operand left = unary();
    Precedence previous = Precedence::None;
    for (Precedence level; (level = precedence_of(tokens_.peek())) > enclosing; previous = level) {
        const Token &symbol = tokens_.take();
        if (level == Precedence::Order && previous == Precedence::Order) {
            throw ParseError(symbol.position, "comparisons do not chain; join them with &&");
        }
        const Expr tree = make_binary(symbol, left, subexpression(level));
        heights_.check(tree, symbol.position);
        left = Operand(tree, left.position());
    }
    return left;
}

Operand Grammar::subexpression(Precedence enclosing) {
    const NestingLevel level(open_nodes_, tokens_.peek().position);
    return expression(enclosing);
}

Operand Grammar::unary() {
    const Token &first = tokens_.peek();
    if (at_number()) {
        return number();
    }
    if (first.is("-") || first.is("+") || first.is("!") || first.is("~")) {
        tokens_.take();
        if (first.is("+") && at_number()) {
            return number();
        }
        const NestingLevel level(open_nodes_, first.position);
        return checked(make_unary(first, unary()), first.position);
    }
    if (const Prefix prefix = accept_type_prefix(tokens_)) {
        return prefixed(*prefix, first.position);
    }
    if (tokens_.accept("(")) {
        // Counted apart from nodes, because the printer spends one pair on each level of a tree.
        const NestingLevel level(open_parentheses_, first.position);
        Operand inner = expression();
        tokens_.expect(")");
        return inner;
    }
    return unprefixed();
}

Operand Grammar::unprefixed() {
    const Token &first = tokens_.peek();
    if (first.kind == TokenKind::String) {
        return {Halide::Internal::StringImm::make(string_value(tokens_.take())), first.position};
    }
    if (tokens_.accept("true") || tokens_.accept("false")) {
        return {Halide::Internal::make_bool(first.is("true")), first.position};
    }
    if (first.is("let") && tokens_.peek(1).kind == TokenKind::Name &&
        (tokens_.peek(2).is("=") || !(tokens_.peek(1).is("in") || tokens_.peek(1).is("aligned")))) {
        return let();
    }
    if (first.is("reinterpret")) {
        return reinterpret();
    }
    if (const Prefix type = tokens_.peek(1).is("(") ? type_named_by(first) : std::nullopt) {
        tokens_.take();
        return cast(*type, first.position);
    }
    return named(std::nullopt, first.position);
}

Operand Grammar::prefixed(Type prefix, size_t position) {
    if (at_number()) {
        const Expr scalar = number().number()->as(prefix.element_of());
        return {prefix.is_vector() ? Halide::Internal::Broadcast::make(scalar, prefix.lanes()) : scalar,
                position};
    }
    if (tokens_.peek().is("(")) {
        if (prefix.is_handle()) {
            return cast(prefix, position);
        }
        throw ParseError(position, fmt::format("a prefix only states the type of a name or number; to cast, "
                                               "write {}(...)",
                                               type_name(prefix)));
    }
    return named(prefix, position);
}

bool Grammar::at_number() const {
    return tokens_.peek(tokens_.peek().is("-") ? 1 : 0).kind == TokenKind::Number;
}

Operand Grammar::number() {
    if (!at_number()) {
        tokens_.fail_expecting("a number");
    }
    const size_t position = tokens_.peek().position;
    const bool negative = tokens_.accept("-");
    const Number literal(tokens_.take(), negative, position);
    return {literal, literal.default_type(defaults_), position};
}

Operand Grammar::let() {
    const size_t position = tokens_.take().position;
    const Token &name = tokens_.expect_name("a name after 'let'");
    tokens_.expect("=");
    const Expr value = subexpression().expr();
    tokens_.expect("in");
    names_.bind(name.text, value.type());
    const Expr body = subexpression().expr();
    names_.unbind_innermost();
    return checked(Halide::Internal::Let::make(std::string(name.text), value, body), position);
}

Operand Grammar::reinterpret() {
    const size_t position = tokens_.take().position;
    tokens_.expect("<");
    Prefix type = accept_handle_type(tokens_);
    if (!type) {
        type = type_named_by(tokens_.peek());
        if (!type) {
            tokens_.fail_expecting("a type");
        }
        tokens_.take();
    }
    tokens_.expect(">");
    tokens_.expect("(");
    const Operand value = subexpression();
    tokens_.expect(")");
    return checked(make_reinterpret(*type, value, position), position);
}

Operand Grammar::cast(Type type, size_t position) {
    tokens_.expect("(");
    const Operand value = subexpression();
    tokens_.expect(")");
    return checked(make_cast(type, value, position), position);
}

Operand Grammar::named(Prefix prefix, size_t position) {
    const Token &name = tokens_.expect_name(prefix ? "a name or number after the type" : "an expression");
    if (tokens_.accept("(")) {
        return call(name, prefix, position);
    }
    if (tokens_.accept("[")) {
        return load(name, prefix, position);
    }
    return {names_.variable(name, prefix), position};
}

Operand Grammar::call(const Token &name, Prefix prefix, size_t position) {
    CallSite site{name.text, position, prefix, {}};
    while (!tokens_.accept(")")) {
        if (!site.args.empty() && !tokens_.accept(",")) {
            tokens_.fail_expecting("',' or ')'");
        }
        site.args.push_back(subexpression());
    }
    if (const Expr known = make_known_call(site); known.defined()) {
        return checked(known, position);
    }
    if (type_named_by(name)) {
        site.fail("is a cast, which takes no prefix");
    }
    const Type type = names_.buffer_type(name, prefix, 1).value_or(Halide::Int(32));
    return checked(make_opaque_call(site, type), position);
}

Operand Grammar::load(const Token &name, Prefix prefix, size_t position) {
    Operand index = subexpression();
    index.adopt(Halide::Int(32));
    require(Domain::Integers, index, name.text);
    const int lanes = index.type().lanes();
    const ModulusRemainder aligned = tokens_.accept("aligned") ? alignment() : ModulusRemainder();
    tokens_.expect("]");

    const Prefix type = names_.buffer_type(name, prefix, lanes);
    if (type && type->lanes() != lanes) {
        throw ParseError(index.position(),
                         fmt::format("a load of {} needs an index with as many lanes, not {}",
                                     type_name(*type), type_name(index.type())));
    }
    Operand predicate =
        tokens_.accept("if") ? subexpression() : Operand(Halide::Internal::const_true(lanes), position);
    predicate.adopt(Halide::Bool(lanes));
    if (predicate.type() != Halide::Bool(lanes)) {
        throw ParseError(predicate.position(),
                         fmt::format("this load needs a predicate of type {}, not {}",
                                     type_name(Halide::Bool(lanes)), type_name(predicate.type())));
    }
    const Expr tree =
        Halide::Internal::Load::make(type.value_or(Halide::Int(32, lanes)), std::string(name.text),
                                     index.expr(), {}, {}, predicate.expr(), aligned);
    heights_.check(tree, position);
    return type ? Operand(tree, position) : Operand::untyped_load(tree, position);
}

ModulusRemainder Grammar::alignment() {
    tokens_.expect("(");
    const int64_t modulus = literal_integer(number(), "aligned");
    tokens_.expect(",");
    const Operand second = number();
    const int64_t remainder = literal_integer(second, "aligned");
    if (remainder < 0 || remainder >= modulus) {
        throw ParseError(second.position(), "the remainder must be at least 0 and less than the modulus");
    }
    tokens_.expect(")");
    return {modulus, remainder};
}

Operand Grammar::checked(const Expr &tree, size_t position) {
    heights_.check(tree, position);
    return {tree, position};
}

} // namespace boundsmith::parser
