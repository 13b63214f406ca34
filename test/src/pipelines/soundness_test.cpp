// Programs that stock Halide 21 reads out of bounds in, or refuses, and those that must go on working.
#include "test/src/pipelines/fixture.h"

#include <future>

namespace boundsmith {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
Func data(const std::vector<T> &values) {
    Func loaded("data");
    loaded(x) = buffer_of(values)(x);
    return loaded;
}

TEST(Pipelines, ShiftsOfNegativeValuesAndByNegativeAmountsAreCovered) {
    EXPECT_THAT(looked_up((x - 3) << (x % 3), 5), ElementsAre(-3, -4, -4, 0, 2));
    EXPECT_THAT(looked_up(i32(i8(x % 2 - 5) >> i8(x / 2 % 2 - 3)), 4), ElementsAre(-40, -32, -20, -16));
    EXPECT_EQ(needs(i32((u32(x % 65536) << u32(x % 17)) >> 28), 1 << 20), Span(0, 15));
}

TEST(Pipelines, ArithmeticThatWrapsOrSaturatesIsCovered) {
    const Func small = data<uint8_t>({0, 3, 5, 200});
    EXPECT_THAT(looked_up(i32(saturating_sub(min(small(x), 6), u8(4))), 4), ElementsAre(0, 0, 1, 2));
    EXPECT_THAT(
        looked_up(i32((u64(min(small(x), 8)) * Expr(uint64_t{1} << 61)) >> 61), 4), ElementsAre(0, 3, 5, 0));
    EXPECT_THAT(
        looked_up(clamp(i32(max(data<uint32_t>({7, 0xfffffffd})(x), 6)), -5, 9), 2), ElementsAre(7, -3));
    EXPECT_EQ(looked_up(x * (80000 - x) / (1 << 24), 80001).at(40000), 95);
}

TEST(Pipelines, FloatsAreCovered) {
    EXPECT_THAT(looked_up(i32(f32(x) % -4.0F), 4), ElementsAre(0, -3, -2, -1));
    EXPECT_THAT(
        looked_up(i32(strict_float((f32(x) + 33554432.0F) - 33554432.0F)), 4), ElementsAre(0, 0, 0, 4));
}

TEST(Pipelines, AbsStaysBoundedAsAnIndex) {
    EXPECT_EQ(needs(i32(abs(x - 6)), 10), Span(0, 6));
    EXPECT_EQ(needs(i32(absd(x, 6)), 10), Span(0, 6));
    EXPECT_EQ(needs(saturating_cast<int>(abs(x - 6)), 10), Span(0, 6));
    EXPECT_EQ(needs(i32(min(abs(x - 6), 2147483647)), 10), Span(0, 6));
    const Param<int> m("m", 4);
    EXPECT_EQ(needs(clamp(min(abs(x - 2), 2 * m + 1 - (x - 2)), 0, m), 9), Span(0, 4));
    Func mirrored;
    mirrored(x) = BoundaryConditions::mirror_interior(buffer_of<int>({5, 6, 7}))(x - 2);
    EXPECT_THAT(run(mirrored, {7}), ElementsAre(7, 6, 5, 6, 7, 6, 5));
}

TEST(Pipelines, SumsOfWidenedProductsOverflowNoConstant) {
    Func pixel = data<int16_t>({2, 3});
    Func mixed;
    mixed(x) = i32(pixel(0)) * pixel(x) + i32(pixel(1)) * pixel(x) + widening_mul(pixel(x), pixel(x));
    pixel.compute_root();
    mixed.compute_root();
    EXPECT_THAT(looked_up(clamp(mixed(x), 0, 99), 2), ElementsAre(14, 24));
    EXPECT_THAT(refusal_of(mixed(x)), HasSubstr("unbounded"));
    EXPECT_THAT(refusal_of(widening_mul(pixel(x), pixel(x + 1)) - widening_mul(pixel(x), pixel(0))),
                HasSubstr("too far apart"));
}

TEST(Pipelines, AskForNoMoreThanTheyRead) {
    EXPECT_EQ(needs((x % 16) ^ (x / 16 % 16), 256), Span(0, 15));
    EXPECT_EQ(needs(select(x - 3 < 0, 0, x - 3 > 7, 7, x - 3), 20), Span(0, 7));
    EXPECT_EQ(needs(select(x < 2 || x > 5, 3, x), 20), Span(2, 5));
    EXPECT_EQ(needs(x + buffer_of<int>({4})(Expr(0)), 10), Span(4, 13));
}

TEST(Pipelines, KnowARemainderThatIsWrittenOut) {
    const auto with = [](int value, int offset) {
        const Param<int> w("w", value);
        return needs((x + offset) - w * ((x + offset) / w), 100);
    };
    EXPECT_EQ(with(7, 0), Span(0, 6));
    EXPECT_EQ(with(-7, 0), Span(0, 6));
    EXPECT_EQ(with(0, 0), Span(0, 99));
    EXPECT_EQ(with(7, 3), Span(0, 6));
}

TEST(Pipelines, APredicateLimitsASumOfVariables) {
    const ImageParam in(Int(32), 1, "in");
    RDom r(-2, 5);
    r.where(0 <= x + r && x + r < 12);
    Func out;
    out(x) = 0;
    out(x) += in(x + r);
    EXPECT_EQ(needs(out, in, {12}), Span(0, 11));
}

TEST(Pipelines, AnUnboundedAccessIsExplainedAndItsFixWorks) {
    const ImageParam u(UInt(32), 1, "u");
    EXPECT_THAT(refusal_of(min(i32(u(x)), 256)),
                AllOf(HasSubstr("unbounded"), HasSubstr("in is accessed by out"),
                      HasSubstr("lost at int32((uint32)u("), HasSubstr("saturating_cast")));
    EXPECT_EQ(refusal_of(min(saturating_cast<int>(u(x)), 256)), "");

    const ImageParam raw(Int(32), 1, "raw");
    Func scaled("scaled");
    Func table("table");
    Func out("out");
    scaled(x) = 3 * raw(x) + 1;
    table(x) = x;
    out(x) = table(max(scaled(x), 0));
    scaled.compute_root();
    table.compute_root();
    EXPECT_THAT(
        refusal_of(out),
        AllOf(HasSubstr(table.name() + " is accessed"), HasSubstr("lost at raw("), HasSubstr("clamp")));
}

TEST(Pipelines, CompileAlikeOnSeveralThreads) {
    const auto region = [] {
        const Var i;
        const ImageParam in(Int(32), 1);
        Func index;
        Func out;
        index(i) = select(i < 4, 2 * i, i);
        out(i) = in(index(i));
        index.compute_root();
        return needs(out, in, {6});
    };
    std::array<std::future<Span>, 4> regions;
    std::generate(regions.begin(), regions.end(), [&] { return std::async(std::launch::async, region); });
    for (std::future<Span> &one : regions) {
        EXPECT_EQ(one.get(), Span(0, 6));
    }
}

TEST(Pipelines, TheSelfTestAndThePrinterAreTheEngines) {
#if BOUNDSMITH_HAS_BOUNDS_TEST
    EXPECT_NO_THROW(Internal::bounds_test());
#endif
    Internal::Box box({{0, 1}, {x, y}});
    box.used = x < y;
    EXPECT_EQ(testing::PrintToString(box), "{[0, 1], [x, y]} if (x < y)");
    EXPECT_TRUE(box.maybe_unused());
}

// Halide's solver never returns on a product with -128, so no bound may have one.
TEST(Pipelines, NoEndIsScaledByTheLeastValueOfItsType) {
    const Var outer("outer");
    const Var inner("inner");
    Func out("out");
    out(x, y) = i32(max(i8(x % 2) * i8(x), i8(-31)));
    out.split(x, outer, inner, 2, TailStrategy::ShiftInwards).vectorize(inner, 4, TailStrategy::RoundUp);
    EXPECT_EQ(refusal_of(out), "");
}

} // namespace
} // namespace boundsmith
