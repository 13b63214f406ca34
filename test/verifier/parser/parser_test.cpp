#include "fuzz/parser/parser_fault.h"
#include "src/ir/text.h"
#include "verifier/parser/parser.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

using namespace Halide;
using namespace Halide::Internal;

const VariableTypes declared = {{"u", UInt(8)}, {"s", Int(64)}, {"f", Float(32)}, {"v", Int(16, 4)}};

struct Reading {
    std::string text, printed_form;
};

void expect_readings(const std::vector<Reading> &readings) {
    for (const auto &[text, printed_form] : readings) {
        EXPECT_NO_THROW(EXPECT_EQ(to_string(parse_expr(text, declared)), printed_form)) << text;
    }
}

TEST(Parser, BuildsNodesAsWritten) {
    EXPECT_TRUE(equal(parse_expr("1 + 2"), Add::make(1, 2)));
    EXPECT_TRUE(equal(parse_expr("int32(3)"), Cast::make(Int(32), 3)));
    EXPECT_TRUE(equal(parse_expr("(uint8)f$2.s0.v3$x"), Variable::make(UInt(8), "f$2.s0.v3$x")));
}

TEST(Parser, LiteralsHaveTheirValues) {
    EXPECT_EQ(as_const_int(parse_expr("-2147483648")), INT32_MIN);
    EXPECT_EQ(as_const_int(parse_expr("(int64)-9223372036854775808")), INT64_MIN);
    EXPECT_EQ(as_const_uint(parse_expr("(uint64)18446744073709551615")), UINT64_MAX);
    EXPECT_EQ(as_const_int(parse_expr("0x1e")), 30);
    EXPECT_EQ(as_const_float(parse_expr("0.1f")), 0.1f);
    EXPECT_EQ(as_const_float(parse_expr("0.1")), 0.1);
    EXPECT_EQ(as_const_float(parse_expr("1.401298e-45f")), 0x1p-149);
    EXPECT_EQ(as_const_float(parse_expr("-inff")), -INFINITY);
    EXPECT_EQ(parse_expr("2.0h").type(), Float(16));
    EXPECT_EQ(parse_expr(R"("a\"\\\n\x00\xFF")").as<StringImm>()->value, std::string("a\"\\\n\0\xFF", 6));
}

TEST(Parser, FollowsCPrecedence) {
    expect_readings({
        {"a + b*c - d", "((a + (b*c)) - d)"},
        {"a/b % c", "((a/b) % c)"},
        {"a - -1 - -b", "((a - -1) - (0 - b))"},
        {"a<b == c<d || !true && a != 0", "(((a < b) == (c < d)) || (!(uint1)1 && (a != 0)))"},
        {"a | b ^ c & ~d << 1 + e",
         "bitwise_or(a, bitwise_xor(b, bitwise_and(c, shift_left(bitwise_not(d), 1 + e))))"},
        {"let t = u in let b = t < 3 in !b", "(let t = (uint8)u in (let b = (t < (uint8)3) in !b))"},
        {"let in = (uint8)b[0] in in", "(let in = (uint8)b[0] in in)"},
        {"\xEF\xBB\xBF a\r\n+\xC2\xA0\tb\n", "(a + b)"},
    });
}

TEST(Parser, RenamesOnlyTheLetsThatHideAVariable) {
    expect_readings({
        {"let x = x in x", "(let x_1 = x in x_1)"},
        {"let t = u in let t = t < 3 in !t", "(let t = (uint8)u in (let t_1 = (t < (uint8)3) in !t_1))"},
        {"(let t = 1 in t) + (let t = 2 in t)", "((let t = 1 in t) + (let t = 2 in t))"},
        {"let x = x in let x_1 = 2 in x + x_1", "(let x_1 = x in (let x_1_1 = 2 in (x_1 + x_1_1)))"},
    });
    EXPECT_EQ(to_string(simplify(parse_expr("let a = x in let x = a in x"))), "x");
}

TEST(Parser, BareLiteralsAdoptTheirNeighboursType) {
    expect_readings({
        {"u + 1", "((uint8)u + (uint8)1)"},
        {"5000000000 < s", "((int64)5000000000 < (int64)s)"},
        {"f*2 + 0.5", "(((float32)f*2.000000f) + 0.500000f)"},
        {"1 + 2.5", "(1.000000 + 2.500000)"},
        {"v + -1", "((int16x4)v + x4((int16)-1))"},
        {"select(x < 0, 0, u)", "select(x < 0, (uint8)0, (uint8)u)"},
        {"clamp(u, 1, 9)", "max(min((uint8)u, (uint8)9), (uint8)1)"},
        {"u >> -1", "(uint8)shift_right((uint8)u, (int8)-1)"},
        {"int64(5000000000)", "int64((int64)5000000000)"},
    });
    EXPECT_EQ(parse_expr("select(x < 0, 1.0h, 2.0h)*(bfloat16)b").type(), BFloat(16));
}

TEST(Parser, InfersTheTypesOfCallsAndLoads) {
    expect_readings({
        {"abs(x)", "(uint32)abs(x)"},
        {"widening_sub(u, 1)", "(int16)widening_sub((uint8)u, (uint8)1)"},
        {"saturating_cast(u)", "saturating_cast((uint8)u)"},
        {"floor(f)", "(float32)floor_f32((float32)f)"},
        {"sqrt(x)", "(float32)sqrt_f32(float32(x))"},
        {"pow(2.0, 3)", "(float64)pow_f64(2.000000, 3.000000)"},
        {"u(x) + u[x]", "((uint8)u(x) + (uint8)u[x])"},
        {"b[x] + (uint16)1", "((uint16)b[x] + (uint16)1)"},
        {"b[ramp(x, 1, 4) aligned(4, 0)]", "(int32x4)b[ramp(x, 1, 4) aligned(4, 0)]"},
        {"shuffle(x, 7, 1, 1, 0)", "shuffle(x, 7, 1, 1, 0)"},
    });
    EXPECT_EQ(parse_expr("g(x, 1)").as<Call>()->call_type, Call::Halide);
    EXPECT_EQ(parse_expr("g(1.0f)").as<Call>()->call_type, Call::Extern);
    EXPECT_EQ(parse_expr("halide_error_bad_fold(1)").as<Call>()->call_type, Call::Extern);
}

TEST(Parser, ReadsTypeNames) {
    EXPECT_EQ(parse_type("bool"), Bool());
    EXPECT_EQ(parse_type("uint1"), Bool());
    EXPECT_EQ(parse_type("float32x4"), Float(32, 4));
    EXPECT_EQ(parse_type("bfloat16"), BFloat(16));
    for (const char *text :
         {"", "int", "int7", "int128", "int264", "float8", "uint8x", "uint8x0", "uint8x65540", "int8 "}) {
        EXPECT_EQ(parse_type(text), std::nullopt) << text;
    }
}

TEST(ParserVariable, ReadsRanges) {
    const auto described = [](const std::string &text) {
        const VariableRange range = parse_variable(text, {{"n", Int(32)}});
        return to_string(Variable::make(range.type, range.name)) + " " + to_string(range.lo) + " " +
               to_string(range.hi);
    };
    for (const auto &[text, expected] : std::vector<Reading>{
             {"x", "x (undefined) (undefined)"},
             {"f.s0.x$1 : int32 = [ -7 , 19 ]", "f.s0.x$1 -7 19"},
             {"x=[-inf,+inf]", "x (undefined) (undefined)"},
             {"x:float32=[0.5,inf]", "(float32)x 0.500000f (undefined)"},
             {"x=[(void *)neg_inf, (void *)pos_inf]", "x (undefined) (undefined)"},
             {"x:uint64=[0,18446744073709551615]", "(uint64)x (uint64)0 (uint64)18446744073709551615"},
             {"x:int64=[-9223372036854775808,2*3]",
              "(int64)x (int64)-9223372036854775808 ((int64)2*(int64)3)"},
             {"x:uint8x4=[a,b + 1]", "(uint8x4)x (uint8)a ((uint8)b + (uint8)1)"},
             {"x:uint8=[0,uint8(min(n, 300))]", "(uint8)x (uint8)0 uint8(min(n, 300))"},
             {"x:bool=[0,true]", "(uint1)x (uint1)0 (uint1)1"},
         }) {
        EXPECT_EQ(described(text), expected);
    }
}

TEST(ParserVariable, APointSharesOneNode) {
    const VariableRange point = parse_variable("x:int16=a + 1");
    EXPECT_EQ(to_string(point.lo), "((int16)a + (int16)1)");
    EXPECT_TRUE(point.lo.same_as(point.hi));
}

} // namespace
} // namespace boundsmith
