// The proofs show that the rules are sound. These show that they are of use.
#include "test/src/bounds/bounds_helpers.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

TEST(Rules, GetTheOperatorsRightThatStockGetsWrong) {
    const std::string most = "18446744073709551615";
    EXPECT_EQ(bounds("x + 1", {"x:uint64=[0," + most + "]"}), "[-inf, inf]");
    EXPECT_EQ(bounds("x * 2", {"x:uint64=[0,9223372036854775808]"}), "[-inf, inf]");
    EXPECT_EQ(bounds("int32(x)", {"x:uint32=[36,4294967295]"}), "[-inf, inf]");
    EXPECT_EQ(bounds("saturating_sub(x, y)", {"x:uint8=[0,0]", "y:uint8=[38,38]"}), "[0, 0]");
    EXPECT_EQ(bounds("x << y", {"x=[-7,19]", "y=[0,1]"}), "[-14, 38]");
    EXPECT_EQ(bounds("x >> y", {"x:int8=[-3,0]", "y:int8=[-2,-1]"}), "[-12, 0]");
    EXPECT_EQ(bounds("rounding_shift_left(x, y)", {"x=[-11,11]", "y:uint32=[0,4]"}), "[-176, 176]");
    EXPECT_EQ(bounds("rounding_shift_right(x, y)", {"x:uint8=[18,255]", "y:int8=[-2,0]"}), "[0, 255]");
    EXPECT_EQ(
        bounds("widening_shift_left(x, y)", {"x:int16=[-426,-9]", "y:uint16=[3,10]"}), "[-436224, -72]");
    EXPECT_EQ(bounds("widening_shift_right(x, y)", {"x:int8=[-31,-20]", "y:int8=[-1,1]"}), "[-62, -10]");
    EXPECT_EQ(bounds("widen_right_add(x, y)", {"x:uint64=[3," + most + "]", "y:uint32=[0,4294967295]"}),
              "[-inf, inf]");
    EXPECT_EQ(bounds("widen_right_mul(x, y)", {"x:uint64=[0,9223372036854775808]", "y:uint32=[2,2]"}),
              "[-inf, inf]");
    EXPECT_EQ(bounds("x % -3.0f", {"x:float32=[0,10]"}), "[-3, 0]");
    EXPECT_EQ(bounds("if_then_else(x < 5, x + 10)", {"x=[0,9]"}), "[0, 14]");
    EXPECT_EQ(bounds("abs(x)", {"x=[-2147483648,0]"}), "[0, 2147483648]");
    EXPECT_EQ(bounds("sqrt(x * x)", {"x:float32=[-2,2]"}), "[0, 2]");
}

TEST(Rules, KeepAffineInt32EndsPlain) {
    EXPECT_EQ(bounds("(x*2 + 1)/4 - y", {"x=[a,b]"}), "[((((a*2) + 1)/4) - y), ((((b*2) + 1)/4) - y)]");
    EXPECT_EQ(bounds("clamp(x, 0, w)", {"x=[a,b]"}), "[max(min(a, w), 0), max(min(b, w), 0)]");
    EXPECT_EQ(bounds("x*-3", {"x=[a,b]"}), "[(b*-3), (a*-3)]");
    EXPECT_EQ(bounds("(x << 2) >> 1", {"x=[a,b]"}), "[((a*4)/2), ((b*4)/2)]");
    EXPECT_EQ(bounds("x*s", {"x=[a,b]"}), "[select(0 <= s, a*s, b*s), select(0 <= s, b*s, a*s)]");
    EXPECT_EQ(bounds("x % 8", {"x=[a,b]"}), "[0, 7]");
    EXPECT_EQ(bounds("max(x, 0) & 7", {"x=[a,b]"}), "[0, 7]");
    EXPECT_EQ(bounds("int32(float32(x)*0.5f)", {"x=[a,b]"}),
              "[int32(float32(a)*0.500000f), int32(float32(b)*0.500000f)]");
}

TEST(Rules, ComputeProductsAndShiftsOfTwoVaryingOperandsWider) {
    for (const std::string expr : {"x*(65536 - x) + 1", "((65536 - x) << x/4370) + 1"}) {
        const HalideInterval bounds = raw_bounds(expr, {"x=[a,b]"});
        Evaluator evaluator;
        evaluator.bind("a", 0);
        evaluator.bind("b", 65536);
        const Value hi = evaluator.evaluate(bounds.max);
        EXPECT_TRUE(hi.defined.is_true()) << bounds.max;
        EXPECT_GE(hi.lanes[0].real(), 1 << 30) << bounds.max;
    }
}

TEST(Rules, DropAConstantEndThatWouldOverflow) {
    EXPECT_EQ(bounds("x*(65536 - x)", {"x=[0,65536]"}), "[0, inf]");
    EXPECT_EQ(bounds("x*(65536 - x)/1048576", {"x=[0,65536]"}), "[0, 2047]");
    EXPECT_EQ(
        bounds("widening_mul(x, x) + widening_mul(x, x)", {"x:int16=[-32768,32767]"}), "[-2147418112, inf]");
    EXPECT_EQ(bounds("x << y", {"x:uint32=[0,65535]", "y:uint32=[0,16]"}), "[0, 4294901760]");
}

TEST(Rules, AMissingEndStaysMissingUntilSomethingBoundsIt) {
    const std::vector<std::string> any{"x=[-inf,inf]", "u:uint32=[-inf,inf]", "f:float32=[-inf,inf]"};
    EXPECT_EQ(bounds("x/2 - 1", any), "[-inf, inf]");
    EXPECT_EQ(bounds("x | 1", any), "[-inf, inf]");
    EXPECT_EQ(bounds("u << 2", any), "[0, inf]");
    EXPECT_EQ(bounds("abs(x)", any), "[0, inf]");
    EXPECT_EQ(bounds("min(x/1000, 5000000)", any), "[-inf, 2147483]");
    EXPECT_EQ(bounds("x % 1000000", any), "[0, 999999]");
    EXPECT_EQ(bounds("x & 16777215", any), "[0, 16777215]");
    EXPECT_EQ(bounds("(u >> 24)*1000", any), "[0, 255000]");
    EXPECT_EQ(bounds("f*0.0000001f", any), "[-inf, inf]");
    EXPECT_EQ(bounds("exp(f)", any), "[0, inf]");
    EXPECT_EQ(bounds("1.0f/max(f, 2.0f)", any), "[0, 0.5]");
    EXPECT_EQ(bounds("x + y", {"x:uint8=[-inf,5]", "y:uint8=[1,2]"}), "[1, 7]");
}

TEST(Rules, CastsWrap) {
    EXPECT_EQ(bounds("int32(u)", {"u:uint32=[4294967290,4294967295]"}), "[-6, -1]");
    EXPECT_EQ(bounds("min(int32(u), 256)", {"u:uint32=[a,b]"}), "[-inf, 256]");
    EXPECT_EQ(bounds("int32(min(u, 256))", {"u:uint32=[a,b]"}),
              "[int32(min((uint32)a, (uint32)256)), int32(min((uint32)b, (uint32)256))]");
    EXPECT_EQ(bounds("uint8(f)", {"f:float32=[100,300]"}), "[0, 255]");
}

TEST(Rules, WideningOperatorsHaveTheBoundsOfTheirCasts) {
    for (const std::string range : {"=[-5,9]", "=[a,b]"}) {
        const std::vector<std::string> scope{"x:int16" + range, "y:int16" + range};
        EXPECT_EQ(bounds("widening_mul(x, y)", scope), bounds("int32(x)*int32(y)", scope));
        EXPECT_EQ(bounds("widening_sub(x, y)", scope), bounds("int32(x) - int32(y)", scope));
    }
}

TEST(Rules, StrictFloatsRound) {
    EXPECT_EQ(bounds("strict_sub(strict_add(x, 16777216.0f), 16777216.0f)", {"x:float32=[1,3]"}), "[0, 4]");
    EXPECT_EQ(bounds("strict_add(x, 1.0f)", {"x:float32=[a,b]"}),
              "[" + to_string(parse_expr("strict_add((float32)a, 1.0f)")) + ", " +
                  to_string(parse_expr("strict_add((float32)b, 1.0f)")) + "]");
}

TEST(Rules, AFloatEndThatWouldBeInfiniteIsMissing) {
    EXPECT_EQ(bounds("strict_mul(x, x)", {"x:float32=[2,1e30]"}), "[4, inf]");
    EXPECT_EQ(bounds("strict_mul(x, x)", {"x:float64=[2,1e300]"}), "[4, inf]");
    EXPECT_EQ(bounds("log(x)", {"x:float32=[0,1]"}), "[-inf, 0]");
    EXPECT_EQ(bounds("1.0f/x", {"x:float32=[-1,1]"}), "[-inf, inf]");
    EXPECT_EQ(bounds("min(x, inff)", {"x:float32=[1,2]"}), "[1, 2]");
    EXPECT_THAT(bounds("max(x, inff)", {"x:float32=[1,2]"}), testing::EndsWith(", inf]"));
    EXPECT_EQ(bounds("x + nanf", {"x:float32=[1,2]"}), "[-inf, inf]");
}

TEST(Rules, HalfPrecisionFloatsHaveBounds) {
    EXPECT_EQ(bounds("x + x", {"x:float16=[1.0h,2.0h]"}), "[2, 4]");
    EXPECT_EQ(bounds("x*x", {"x:float16=[1.0h,300.0h]"}), "[1, inf]");
    EXPECT_EQ(bounds("int32(x*x)", {"x:bfloat16=[2.0h,4.0h]"}), "[4, 16]");
    EXPECT_EQ(bounds("uint8(x)", {"x:bfloat16=[a,b]"}), "[0, 255]");
}

} // namespace
} // namespace boundsmith
