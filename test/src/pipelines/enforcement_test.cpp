// Where an operator's meaning runs out, the compiled code may give any value. A table that is read at such a
// value must still give one of its entries.
#include "test/src/pipelines/fixture.h"

#include <cfloat>

namespace boundsmith {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::Not;

constexpr int least = std::numeric_limits<int>::min();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

auto from_to(int first, int last) {
    return AllOf(Ge(first), Le(last));
}

Func stage(const Expr &value) {
    Func func;
    func(x) = value;
    return func.compute_root();
}

TEST(Enforced, AbsOfTheLeastValue) {
    const Param<int> origin(least);
    const Func distance = stage(clamp(i32(abs(x + origin)), 0, 999));
    EXPECT_THAT(looked_up(distance(x), 3), ElementsAre(from_to(0, 999), 999, 999));
}

TEST(Enforced, AFalsePromiseUnderAClamp) {
    const Buffer<uint8_t> flags = buffer_of<uint8_t>({0, 1, 255, 1, 0, 255});
    const RDom r(0, 3);
    Func count = stage(0);
    count(x) += unsafe_promise_clamped(i32(flags(x + r)), 0, 1);
    EXPECT_THAT(looked_up(clamp(count(x), 0, 999), 4), ElementsAre(256, 257, 256, 256));
}

TEST(Enforced, AFloatSumThatRoundsPastItsBound) {
    constexpr int terms = 1 << 20;
    const Buffer<float> weights = buffer_of(std::vector<float>(terms, 1));
    const RDom r(0, terms);
    Func total = stage(0.0F);
    total(x) += clamp(weights(r), 0.0F, 0.1F);
    const int computed = run(stage(i32(total(x))), {1}).front();
    ASSERT_GT(computed, terms / 10 + 1);
    EXPECT_THAT(looked_up(clamp(i32(total(x)), 0, 120'000), 1), ElementsAre(computed));
}

TEST(Enforced, AShiftByTheWidth) {
    const Buffer<uint8_t> masks = buffer_of<uint8_t>({0, 12, 128});
    const Expr lowest = u8(1) << count_trailing_zeros(masks(x));
    EXPECT_THAT(looked_up(clamp(i32(lowest), 0, 200), 3), ElementsAre(from_to(0, 200), 4, 128));
    const Buffer<uint32_t> amounts = buffer_of<uint32_t>({3, 32, 77});
    EXPECT_THAT(
        looked_up(i32(u32(1000) >> amounts(x)), 3), ElementsAre(125, from_to(0, 1000), from_to(0, 1000)));
}

TEST(Enforced, BitsExtractedPastTheEnd) {
    const Buffer<uint32_t> words = buffer_of<uint32_t>({0xF00000F0, 0x123456C8, 0xABCDEFFF});
    const Buffer<int> offsets = buffer_of<int>({28, 32, 36});
    const Func field = stage(extract_bits<uint8_t>(words(x), clamp(offsets(x), 28, 40)));
    EXPECT_THAT(looked_up(i32(field(x)), 3), ElementsAre(15, from_to(0, 255), from_to(0, 255)));
}

TEST(Enforced, TheRemainderOfAGreatFloat) {
    const Func digit = stage(i32(buffer_of<float>({27, 1e20F, 7.7e12F})(x) % 10.0F));
    EXPECT_THAT(looked_up(clamp(digit(x), -50, 50), 3), ElementsAre(7, from_to(-50, 50), from_to(-50, 50)));
}

TEST(Enforced, ANotANumber) {
    const Func root = stage(i32(sqrt(buffer_of<float>({49, -1, not_a_number})(x))));
    EXPECT_THAT(looked_up(clamp(root(x), -8, 255), 3), ElementsAre(7, from_to(-8, 255), from_to(-8, 255)));
    const Expr sample = buffer_of<float>({3, not_a_number, infinity})(x);
    EXPECT_THAT(looked_up(i32(clamp(sample, 2.0F, 9.0F)), 3), ElementsAre(3, from_to(2, 9), 9));
}

TEST(Enforced, AFloatTooLargeForItsInteger) {
    const Func whole = stage(clamp(i32(max(buffer_of<float>({1, 3e9F, 250})(x), 100.0F)), 0, 999));
    EXPECT_THAT(looked_up(whole(x), 3), ElementsAre(100, from_to(0, 999), 250));
}

TEST(Enforced, AMuxWhoseIndexWraps) {
    std::vector<Expr> positions(200, 0);
    for (size_t i = 0; i < 199; i++) {
        positions[i] = 5 * static_cast<int>(i);
    }
    const Buffer<int8_t> codes = buffer_of<int8_t>({127, -128, -60});
    EXPECT_THAT(looked_up(mux(codes(x), positions), 3), ElementsAre(635, from_to(0, 990), from_to(0, 990)));
}

TEST(Enforced, ATestForInfinityIsKept) {
    const Buffer<float> samples = buffer_of<float>({1, infinity, -infinity, 3e38F});
    Func out("out");
    out(x) = 1;
    out(x) = select(abs(samples(x)) > FLT_MAX, 7, out(x));
    const Buffer<int> got = out.realize({4}, get_host_target().with_feature(Target::StrictFloat));
    EXPECT_THAT(std::vector(got.data(), got.data() + 4), ElementsAre(1, 7, 7, 1));
}

TEST(Enforced, AMemoizedIndexThatOutlivesItsParam) {
    Param<int> shift(0);
    Func index = stage(clamp(x + memoize_tag(shift, 0), 0, 999));
    index.memoize();
    Func out = stage(stage(x)(index(x)));
    // The cache outlives a call, so it cannot have memory from this test's own allocator.
    const auto first_value = [&] { return Buffer<int>(out.realize({2}))(0); };
    EXPECT_EQ(first_value(), 0);
    shift.set(500);
    EXPECT_THAT(first_value(), AnyOf(0, 500));
}

TEST(Enforced, ALoadedIndexIsClampedUnderEveryScheduleThatIsNotKnown) {
    const auto is_clamped = [](const std::function<void(Func &, Func &)> &schedule) {
        const RDom r(0, 4);
        Func index("index");
        Func out("out");
        index(x) = 0;
        index(x) = max(index(x), (x ^ r) % 97);
        out(x) = stage(x)(index(x));
        index.compute_root();
        schedule(index, out);
        return lowered(out).find(", 96), 0)") != std::string::npos;
    };
    EXPECT_FALSE(is_clamped([](Func &, Func &) {}));
    EXPECT_TRUE(is_clamped([](Func &index, Func &) { index.memoize(); }));
    EXPECT_TRUE(is_clamped([](Func &index, Func &) { index.async(); }));
    EXPECT_TRUE(is_clamped([](Func &index, Func &) { index.update().atomic(); }));
    EXPECT_TRUE(is_clamped([](Func &index, Func &out) {
        index.compute_at(out, x).hoist_storage_root().ring_buffer(2);
    }));
}

TEST(Enforced, AnAsyncIndexThatIsKnownExactlyIsStillAwaited) {
    Func index = stage(2 * x);
    index.async();
    EXPECT_THAT(looked_up(index(x), 3), ElementsAre(0, 2, 4));
}

TEST(Enforced, ABoundsQueryReadsNoEmptyInput) {
    ImageParam offset(UInt(8), 1, "offset");
    const ImageParam in(Int(32), 1, "in");
    Func out = stage(in(x + i32(offset(0))));
    EXPECT_EQ(needs(out, in, {4}).first, 0);
    offset.set(buffer_of<uint8_t>({7}));
    EXPECT_EQ(needs(out, in, {4}), Span(7, 10));
}

TEST(Enforced, HalfPrecisionIndicesAreBounded) {
    for (const Halide::Type half : {Float(16), BFloat(16)}) {
        const Expr sample = cast(half, buffer_of<float>({-4, 2.5F, 70'000})(x));
        const Expr held = clamp(sample, cast(half, 0), cast(half, 8));
        EXPECT_THAT(looked_up(i32(held * cast(half, 2)), 3), ElementsAre(0, 5, 16)) << half;
    }
}

std::string error_of(const Func &out) {
    try {
        run(out, {8});
        return "";
    } catch (const RuntimeError &error) {
        return error.what();
    }
}

TEST(RegionsThatOverflow, OfAFuncGiveAnError) {
    Param<int> p(3);
    const Func f = stage(x);
    const Func out = stage(f(x) + f(x + p));
    EXPECT_THAT(run(out, {2}), ElementsAre(3, 5));
    for (const int extreme : {least, least + 5, std::numeric_limits<int>::max() - 7}) {
        p.set(extreme);
        EXPECT_THAT(error_of(out), HasSubstr("overflow int32")) << extreme;
    }
}

TEST(RegionsThatOverflow, OfAnInputGiveAnError) {
    const Param<int> p(least);
    const Buffer<int> in = buffer_of(std::vector(8, 1));
    EXPECT_THAT(error_of(stage(in(x) + in(x + p))), HasSubstr("overflow int32"));
}

TEST(RegionsThatOverflow, AreNotCheckedWhereTheyCannot) {
    const Func f = stage(x);
    EXPECT_THAT(lowered(stage(f(x - 1) + f(2 * x))), Not(HasSubstr("overflow int32")));
}

TEST(RegionsThatOverflow, AreNotMadeOfAComparisonWithAnExtremeParam) {
    const Param<int> p(least);
    EXPECT_THAT(looked_up(select(x < p, x + 100, x), 3), ElementsAre(0, 1, 2));
    const Param<int> no_limit(std::numeric_limits<int>::max());
    EXPECT_THAT(looked_up(clamp(select(x < no_limit, x, 70), -60, 300), 3), ElementsAre(0, 1, 2));
}

} // namespace
} // namespace boundsmith
