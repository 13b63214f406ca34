#include "verifier/parser/grammar.h"

#include "verifier/parser/load.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <array>

namespace boundsmith::parser {

using Halide::Expr;
using Halide::Type;
using Halide::Internal::ModulusRemainder;

namespace {

[[noreturn]] void fail(size_t position, const char *message) {
    throw ParseError(position, message);
}

[[noreturn]] void reject_c_style_cast(Type type, size_t position) {
    throw ParseError(
        position, fmt::format("a prefix only states the type of a name or number; to cast, write {}(...)",
                              type_name(type)));
}

// Halide's main prints (uint8)3 as 3_u8.
std::optional<Type> take_type_suffix(std::string_view &digits) {
    for (const int bits : {8, 16, 32, 64}) {
        for (const Type type : {Halide::Int(bits), Halide::UInt(bits)}) {
            if (const std::string suffix = fmt::format("_{}{}", type.is_int() ? 'i' : 'u', bits);
                digits.ends_with(suffix)) {
                digits.remove_suffix(suffix.size());
                return type;
            }
        }
    }
    return std::nullopt;
}

Operand string_or_boolean(const Token &token) {
    if (token.kind == TokenKind::String) {
        return {Halide::Internal::StringImm::make(string_value(token)), token.position};
    }
    return {Halide::Internal::make_bool(token.is("true")), token.position};
}

// A .stmt file omits the types that enclosing statements give, the usual cause of a type error in
// pasted text. Rethrows the error, naming such an operand if one is implicated.
[[noreturn]] void
blame_assumed_type(const ParseError &error, std::span<const Operand> operands, const Names &names) {
    for (const Operand &operand : operands) {
        const Expr expr = operand.number() ? Expr() : operand.expr();
        const auto *variable = expr.as<Halide::Internal::Variable>();
        const bool is_assumed =
            variable != nullptr && operand.position() == error.position() && names.is_assumed(*variable);
        if (is_assumed || operand.is_untyped_load()) {
            const std::string &name = variable ? variable->name : expr.as<Halide::Internal::Load>()->name;
            throw ParseError(
                error.position(),
                fmt::format("{} ({} is {} unless you declare its type)", error.what(), in_quotes(name),
                            type_name(operand.type().element_of())));
        }
    }
    throw error;
}

} // namespace

Operand Grammar::expression(Precedence enclosing) {
    Operand left = unary();
    Precedence previous = Precedence::None;
    for (Precedence level; (level = precedence_of(tokens_.peek())) > enclosing; previous = level) {
        const Token &symbol = tokens_.take();
        if (level == Precedence::Order && previous == Precedence::Order) {
            fail(symbol.position, "comparisons do not chain; join them with &&");
        }
        extend(left, symbol, subexpression(level));
    }
    return left;
}

void Grammar::extend(Operand &left, const Token &symbol, const Operand &right) {
    Expr tree;
    try {
        tree = make_binary(symbol, left, right);
    } catch (const ParseError &error) {
        blame_assumed_type(error, std::array{left, right}, names_);
    }
    heights_.check(tree, symbol.position);
    left = Operand(tree, left.position());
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
        return unary_operation();
    }
    if (const Prefix prefix = accept_type_prefix(tokens_)) {
        return prefixed(*prefix, first.position);
    }
    return first.is("(") ? parenthesized() : unprefixed();
}

Operand Grammar::unary_operation() {
    const Token &symbol = tokens_.take();
    if (symbol.is("+") && at_number()) {
        return number();
    }
    const NestingLevel level(open_nodes_, symbol.position);
    return checked(make_unary(symbol, unary()), symbol.position);
}

Operand Grammar::parenthesized() {
    // Counted apart from nodes, because the printer spends one pair on each level of a tree.
    const NestingLevel level(open_parentheses_, tokens_.take().position);
    Operand inner = expression();
    tokens_.expect(")");
    return inner;
}

Operand Grammar::unprefixed() {
    const Token &first = tokens_.peek();
    if (first.kind == TokenKind::String || first.is("true") || first.is("false")) {
        return string_or_boolean(tokens_.take());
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
        return typed_number(prefix, position);
    }
    if (!tokens_.peek().is("(")) {
        return named(prefix, position);
    }
    if (!prefix.is_handle()) {
        reject_c_style_cast(prefix, position);
    }
    return cast(prefix, position);
}

Operand Grammar::typed_number(Type type, size_t position) {
    const Operand literal = number();
    if (!literal.number()) {
        fail(position, "a number has either a prefix or a suffix for its type, and not both");
    }
    const Expr scalar = literal.number().value().as(type.element_of());
    return {type.is_vector() ? Halide::Internal::Broadcast::make(scalar, type.lanes()) : scalar, position};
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
    Token digits = tokens_.take();
    if (const std::optional<Type> type = take_type_suffix(digits.text)) {
        return {Number(digits, negative, position).as(*type), position};
    }
    const Number literal(digits, negative, position);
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
    return finish_call(name, site);
}

Operand Grammar::finish_call(const Token &name, CallSite &site) {
    Expr known;
    try {
        known = make_known_call(site);
    } catch (const ParseError &error) {
        blame_assumed_type(error, site.args, names_);
    }
    if (known.defined()) {
        return checked(known, site.position);
    }
    if (type_named_by(name)) {
        site.fail("is a cast, which takes no prefix");
    }
    const Type type = names_.buffer_type(name, site.prefix, 1).value_or(Halide::Int(32));
    return checked(make_opaque_call(site, type), site.position);
}

Operand Grammar::load(const Token &name, Prefix prefix, size_t position) {
    LoadSite site{name, position, prefix, subexpression(), {}, {}};
    if (tokens_.accept("aligned")) {
        site.alignment = alignment();
    }
    tokens_.expect("]");
    if (tokens_.accept("if")) {
        site.predicate = subexpression();
    }
    Operand result = make_load(site, names_);
    heights_.check(result.expr(), position);
    return result;
}

ModulusRemainder Grammar::alignment() {
    tokens_.expect("(");
    const int64_t modulus = literal_integer(number(), "aligned");
    tokens_.expect(",");
    const Operand second = number();
    const int64_t remainder = literal_integer(second, "aligned");
    if (remainder < 0 || remainder >= modulus) {
        fail(second.position(), "the remainder must be at least 0 and less than the modulus");
    }
    tokens_.expect(")");
    return {modulus, remainder};
}

Operand Grammar::checked(const Expr &tree, size_t position) {
    heights_.check(tree, position);
    return {tree, position};
}

} // namespace boundsmith::parser
