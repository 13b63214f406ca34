// NAME[:TYPE][=[LO,HI]] and NAME[:TYPE]=EXPR.
#include "verifier/parser/grammar.h"
#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <cmath>

namespace boundsmith {
namespace {

using namespace parser;
using namespace Halide::Internal;
using Halide::Expr;
using Halide::Type;

enum class Infinity { None, Negative, Positive };

// Consumes an infinity only when it is the whole end: `inf - 1` is float arithmetic.
Infinity accept_infinity(TokenStream &tokens) {
    const bool is_handle =
        tokens.peek().is("(") && tokens.peek(1).is("void") && tokens.peek(2).is("*") &&
        tokens.peek(3).is(")");
    const bool has_minus = tokens.peek().is("-");
    const bool has_sign = has_minus || tokens.peek().is("+");
    const size_t lead = is_handle ? 4 : has_sign ? 1 : 0;
    const Token &word = tokens.peek(lead), &after = tokens.peek(lead + 1);
    const bool is_infinity =
        word.is("inf") ? !is_handle : !has_sign && (word.is("neg_inf") || word.is("pos_inf"));
    if (!is_infinity ||
        !(after.is(",") || after.is("]") || after.is(")") || after.kind == TokenKind::Bound)) {
        return Infinity::None;
    }
    tokens.skip(lead + 1);
    return has_minus || word.is("neg_inf") ? Infinity::Negative : Infinity::Positive;
}

bool are_inverted_literals(const Expr &lo, const Expr &hi) {
    const auto inverted = [](const auto *a, const auto *b) { return a && b && a->value > b->value; };
    return inverted(lo.as<IntImm>(), hi.as<IntImm>()) || inverted(lo.as<UIntImm>(), hi.as<UIntImm>()) ||
           inverted(lo.as<FloatImm>(), hi.as<FloatImm>());
}

Type read_type(TokenStream &tokens) {
    if (const auto type = parse_type(tokens.peek().text)) {
        tokens.take();
        return *type;
    }
    tokens.fail_expecting("a type such as int32, uint8, bool or float32");
}

class RangeReader {
public:
    RangeReader(TokenStream tokens, VariableRange variable, const VariableTypes &declared, Type half)
        : tokens_(std::move(tokens)), range_(std::move(variable)), element_(range_.type.element_of()),
          grammar_(tokens_, declared, {.plain = element_, .half = half}) {}

    VariableRange read() {
        if (tokens_.accept("[")) {
            read_both_bounds();
        } else {
            range_.lo = range_.hi = read_bound(Infinity::None, "a single value must be finite");
        }
        tokens_.expect_bound("the end of the variable");
        if (const auto position = grammar_.names().first_free_use(range_.name)) {
            throw ParseError(
                *position, fmt::format("the range of {} cannot depend on itself", in_quotes(range_.name)));
        }
        return range_;
    }

private:
    void read_both_bounds() {
        const size_t position = tokens_.peek().position;
        range_.lo = read_bound(Infinity::Negative, "the lower end cannot be positive infinity");
        tokens_.expect(",");
        range_.hi = read_bound(Infinity::Positive, "the upper end cannot be negative infinity");
        tokens_.expect("]");
        if (are_inverted_literals(range_.lo, range_.hi)) {
            throw ParseError(position, "the range is inverted: its lower end is above its upper end");
        }
    }

    Expr read_bound(Infinity allowed, const char *complaint) {
        const size_t position = tokens_.peek().position;
        if (const Infinity infinity = accept_infinity(tokens_); infinity != Infinity::None) {
            if (infinity != allowed) {
                throw ParseError(position, complaint);
            }
            return {};
        }
        Operand operand = grammar_.expression();
        operand.adopt(element_);
        const Expr end = operand.number() ? operand.number()->as(element_) : operand.expr();
        if (end.type() != element_) {
            throw ParseError(
                position, fmt::format("this end has type {}, but {} needs {}", type_name(end.type()),
                                      in_quotes(range_.name), type_name(element_)));
        }
        if (const auto *constant = end.as<FloatImm>(); constant && std::isnan(constant->value)) {
            throw ParseError(position, "an end cannot be NaN");
        }
        return without_shadowing(end);
    }

    TokenStream tokens_;
    VariableRange range_;
    Type element_;
    Grammar grammar_;
};

} // namespace

VariableRange parse_variable(std::string_view text, const VariableTypes &declared) {
    TokenStream tokens(text);
    const Token name = tokens.expect_name("a variable name");
    const bool has_type = tokens.accept(":");
    VariableRange unbounded{std::string(name.text), has_type ? read_type(tokens) : Halide::Int(32), {}, {}};
    Names(declared, unbounded.type).variable(name, unbounded.type); // Throws if declared otherwise.
    if (!tokens.accept("=")) {
        tokens.expect_bound(has_type ? "'=' and a range" : "':' and a type, or '=' and a range");
        return unbounded;
    }
    return with_either_half_type([&](Type half) {
        return RangeReader(tokens, unbounded, declared, half).read();
    });
}

} // namespace boundsmith
