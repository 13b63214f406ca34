#include "fuzz/parser/parser_fault.h"
#include "src/ir/text.h"
#include "verifier/parser/parser.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

using namespace Halide;
using namespace Halide::Internal;

const VariableTypes known_names = {{"u", UInt(8)}, {"f", Float(32)}, {"v", Int(32, 4)}};

struct Rejection {
    std::string marked_text; // A backtick stands just before the position expected.
    std::string message_part;
};

template <typename Parse>
void expect_rejections(const Parse &parse, const std::vector<Rejection> &rejections) {
    for (const auto &[marked_text, message_part] : rejections) {
        SCOPED_TRACE(marked_text.substr(0, 80));
        const size_t position = marked_text.find('`');
        try {
            parse(std::string(marked_text).erase(position, 1), known_names);
            ADD_FAILURE() << "accepted";
        } catch (const ParseError &error) {
            EXPECT_EQ(error.position(), position) << error.what();
            EXPECT_NE(std::string(error.what()).find(message_part), std::string::npos) << error.what();
        }
    }
}

std::string repeated(std::string_view text, int count) {
    std::string result;
    for (int i = 0; i < count; i++) {
        result += text;
    }
    return result;
}

TEST(ParserError, Syntax) {
    const std::vector<Rejection> rejections = {
        {"`", "expected an expression, but the text ends"},
        {"x + `* y", "expected an expression, but found '*'"},
        {"(x + 1`", "expected ')'"},
        {"x `y", "expected an operator"},
        {"g(x `y)", "expected ',' or ')'"},
        {"g(x, `)", "expected an expression"},
        {"let t = 1 `t", "expected 'in'"},
        {"x `@ y", "unexpected character '@'"},
        {"x `\xE2\x88\x92 y", "unexpected byte 0xE2"},
        {"x `? 1 : 2", "select("},
        {"`12abc", "is not a number"},
        {"g(`\"abc)", "no closing quote"},
        {R"("a`\q")", "unknown escape"},
        {"0 < x `< 1", "do not chain"},
        {"`(uint8)(x + 1)", "write uint8(...)"},
        {"`int7(x)", "'int7' is not a type"},
        {"`float(x)", "'float' is not a type"},
        {"reinterpret<`y>(x)", "expected a type"},
    };
    expect_rejections(parse_expr, rejections);
}

TEST(ParserError, Types) {
    const std::vector<Rejection> rejections = {
        {"u + `x", "different types, uint8 and int32; cast one of them, as in uint8(...)"},
        {"v + `t7", "('t7' is int32 unless you declare its type)"},
        {"`(uint16)widening_add(b[x], b[y])", "('b' is int32 unless you declare its type)"},
        {"v + `x", "broadcast the scalar, as in x4(...)"},
        {"u + `256", "'256' does not fit in uint8"},
        {"u + `-1", "'-1' does not fit in uint8"},
        {"`2147483648", "does not fit in int32"},
        {"f + `16777217", "does not fit in float32"},
        {"`1e39f", "does not fit in float32"},
        {"x*`1.5", "int32 and float64"},
        {"(int8)`1.5", "is not a literal of type int8"},
        {"(uint8)x + `x", "used earlier as uint8, but is used here as int32"},
        {"(int8)`u", "declared as uint8, but is used here as int8"},
        {"let t = 1 in (int8)`t", "bound by a let as int32"},
        {"!`x", "needs a boolean"},
        {"`f & 1", "needs an integer"},
        {"`\"a\" + 1", "needs a number"},
        {"select(`x, 1, 2)", "needs a boolean"},
        {"select(`x < 0, v, v)", "as many lanes"},
        {"`uint8(v)", "keeps the number of lanes"},
        {"`uint64(\"a\")", "handle"},
        {"`reinterpret<uint8>(x)", "sizes differ"},
    };
    expect_rejections(parse_expr, rejections);
}

TEST(ParserError, CallsAndVectors) {
    const std::vector<Rejection> rejections = {
        {"`min(x)", "takes 2 arguments, not 1"},
        {"`abs()", "takes 1 argument, not 0"},
        {"`(int32)abs(x)", "gives uint32 here, but its prefix says int32"},
        {"sqrt_f64(`f)", "needs float64 here, not float32"},
        {"shift_left(u, `x)", "uint8 and int32"},
        {"widen_right_add(`x, u)", "needs uint16"},
        {"mul_shift_right(x, x, `x)", "needs a uint32 shift"},
        {"lerp(u, u, `x)", "weight"},
        {"`widening_add(1.0, 2.0)", "cannot widen float64"},
        {"`concat_bits(u, u, u)", "cannot join"},
        {"`prefetch(p, 0, 1)", "pairs"},
        {"if_then_else(x < 0, `unreachable())", "second branch"},
        {"ramp(x, 1, `y)", "plain integer literal"},
        {"ramp(x, 1, `1)", "at least 2 lanes"},
        {"`x4096(v)", "from 1 to 4096"},
        {"extract_element(v, `4)", "has no lane 4"},
        {"slice_vectors(v, 2, 1, `3)", "has no lane 4"},
        {"concat_vectors(v, `u)", "one element type"},
        {"`(int32x3)vector_reduce_add(v)", "cannot divide"},
        {"(uint8x4)b[`x]", "as many lanes"},
        {"b[`f]", "needs an integer"},
        {"b[x] if `x", "predicate"},
        {"b[v aligned(4, `4)]", "less than the modulus"},
    };
    expect_rejections(parse_expr, rejections);
}

TEST(ParserError, Variables) {
    const std::vector<Rejection> rejections = {
        {"`=[0,1]", "expected a variable name"},
        {"x:`int7", "expected a type"},
        {"x`[0,1]", "'=' and a range"},
        {"x=[0`]", "expected ','"},
        {"x=[0,1`)", "expected ']'"},
        {"x=[0,1]`]", "expected the end"},
        {"x=[`5,3]", "inverted"},
        {"x:uint64=[`18446744073709551615,0]", "inverted"},
        {"x:float32=[`0.5,-0.5]", "inverted"},
        {"x:uint8=[0,`256]", "does not fit in uint8"},
        {"x=[0,`1.5]", "not a literal of type int32"},
        {"x=[0,`u]", "has type uint8, but 'x' needs int32"},
        {"x=[`inf,3]", "lower end"},
        {"x=[3,`-inf]", "upper end"},
        {"x=`inf", "must be finite"},
        {"x:float32=[`nan,1]", "NaN"},
        {"x=[0,`x + 1]", "cannot depend on itself"},
        {"`u:int8", "declared as uint8"},
    };
    expect_rejections(parse_variable, rejections);
}

TEST(ParserLimits, DeeperOrLongerTextIsRejected) {
    const std::string limit = "limit of " + std::to_string(max_nesting);
    const std::vector<Rejection> rejections = {
        {repeated("(", max_nesting) + "`" + repeated("(", 100000), limit},
        {repeated("b[(", max_nesting) + "b[`(x", limit},
        {repeated("(uint8)g((", max_nesting) + "g(`(x", limit},
        {repeated("!", max_nesting) + "`" + repeated("!", 100000), limit},
        {"x" + repeated("+x", max_nesting - 1) + "`" + repeated("+x", 100000), limit},
        {repeated("let t = 1 in ", max_nesting) + "let t = `1 in t", limit},
        {"`" + repeated("clamp(", max_nesting / 2) + "x" + repeated(", 0, 1)", max_nesting / 2), limit},
        {repeated(" ", max_text_bytes) + "`x", "limit of " + std::to_string(max_text_bytes)},
    };
    expect_rejections(parse_expr, rejections);
}

TEST(ParserLimits, HalideHandlesTheDeepestTrees) {
    Scope<Interval> scope;
    scope.push("x", Interval(0, 1));
    const int levels = max_nesting - 1;
    std::string lets = "let t0 = x in ";
    for (int i = 1; i < levels; i++) {
        lets += "let t" + std::to_string(i) + " = t" + std::to_string(i - 1) + " in ";
    }
    for (const std::string &text :
         {"x" + repeated(" + 1", levels), repeated("1 + (", levels) + "x" + repeated(")", levels),
          repeated("likely(", levels) + "x" + repeated(")", levels), lets + "t0"}) {
        const Expr deep = parse_expr(text);
        EXPECT_EQ(to_string(parse_expr(to_string(deep))), to_string(deep));
        EXPECT_TRUE(bounds_of_expr_in_scope(deep, scope).is_bounded());
        EXPECT_EQ(simplify(deep).type(), Int(32));
    }
}

TEST(ParserErrorDisplay, PointsAtTheCharacter) {
    EXPECT_EQ(point_at("x + * y", 4), "x + * y\n    ^");
    EXPECT_EQ(point_at("x +\n", 4), "x +\n   ^");
    EXPECT_EQ(point_at("", 0), "\n^");
    EXPECT_EQ(point_at("a\r\n\tb \x1B c\r\nd", 8), " b ? c\n     ^");
    EXPECT_EQ(point_at("\xEF\xBB\xBFx @", 5), "x @\n  ^");
}

TEST(ParserErrorDisplay, WindowsALongLine) {
    EXPECT_EQ(point_at(repeated("a", 500) + "@" + repeated("b", 500), 500),
              "..." + repeated("a", 50) + "@" + repeated("b", 49) + "...\n" + repeated(" ", 53) + "^");
}

TEST(ParserErrorDisplay, CountsLinesAndCharacters) {
    EXPECT_EQ(describe_position("x + * y\n", 4), "column 5");
    EXPECT_EQ(describe_position("x\xC2\xA0@", 3), "column 3");
    EXPECT_EQ(describe_position("x +\r\n  * y", 7), "line 2, column 3");
}

} // namespace
} // namespace boundsmith
