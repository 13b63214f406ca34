// Accesses outside a buffer, and indices that are not what they claim.
#include "test/src/sanitizer/sanitized.h"

#include <fstream>

namespace boundsmith {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Way {
    const char *mode;
    int lanes;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture its parameter in this way.
class StrayAccess : public Sanitized, public testing::WithParamInterface<Way> {
protected:
    StrayAccess() { look_for(GetParam().mode); }

    static Func scheduled(Func func) {
        return GetParam().lanes > 1 ? func.vectorize(x, GetParam().lanes, TailStrategy::GuardWithIf) : func;
    }
};

TEST_P(StrayAccess, IntoTheNextRowIsReportedWithItsPlace) {
    Func out("out");
    out(x, y) = grid()(unsafe_promise_clamped(x + y, 0, 9), y);
    scheduled(out);
    EXPECT_EQ(report_of(out, {8, 3}), "");
    EXPECT_THAT(
        report_of(out, {8, 5}),
        HasSubstr("out reads grid(10, 3), outside its allocation [0, 9] x [0, 4]. Loops: out.s0.y = 3, "));
}

TEST_P(StrayAccess, AtALoadedIndexNamesTheLaneAtFault) {
    const Buffer<int> at = buffer_of<int>({0, 1, 2, 3, 4, 5, INT32_MIN, 77});
    Func out("out");
    out(x) = grid()(0, unsafe_promise_clamped(at(x), -2, 9));
    scheduled(out);
    EXPECT_EQ(report_of(out, {6}), "");
    EXPECT_THAT(report_of(out, {8}),
                HasSubstr("reads grid(0, -2147483648), outside its allocation [0, 0] x [-2, 9]"));
}

TEST_P(StrayAccess, ToAnOutputIsNotMade) {
    const Buffer<int> at = buffer_of<int>({1, 8});
    const RDom r(0, 2);
    Func out("out");
    out(x) = 1;
    out(unsafe_promise_clamped(at(r), 0, 7)) = 2;
    Buffer<int> whole(9);
    whole.fill(7);
    Buffer<int> part(whole.data(), 8);
    EXPECT_THAT(
        [&] { scheduled(out).realize(part); },
        testing::Throws<RuntimeError>(testing::Property(
            &RuntimeError::what,
            testing::ContainsRegex(R"(update\(0\) writes out.*\(8\), outside its buffer \[0, 7\])"))));
    EXPECT_EQ(whole(8), 7);
}

TEST_P(StrayAccess, ToAnInputIsFoundWithoutAsserts) {
    target.set_feature(Target::NoAsserts);
    ImageParam in(Int(32), 1, "in");
    in.set(Buffer<int>(9));
    Func out("out");
    out(x) = in(x + 1);
    scheduled(out);
    EXPECT_EQ(report_of(out, {8}), "");
    EXPECT_THAT(report_of(out, {9}), HasSubstr("reads in(9), outside its buffer [0, 8]"));
}

TEST_P(StrayAccess, ToAnElementOfATupleInARingIsFound) {
    Func pair("pair");
    Func out("out");
    pair(x, y) = {x, y};
    out(x, y) = pair(unsafe_promise_clamped(x, 0, 7), y)[1];
    pair.compute_at(out, y).hoist_storage_root().ring_buffer(2).async();
    scheduled(out);
    EXPECT_EQ(report_of(out, {8, 6}), "");
    EXPECT_THAT(
        report_of(out, {9, 6}), HasSubstr("reads pair.1(8, 0), outside its allocation [0, 7] x [0, 0]"));
}

INSTANTIATE_TEST_SUITE_P(
    Each, StrayAccess,
    testing::Values(Way{"bounds", 1}, Way{"bounds", 4}, Way{"values,races,every-access", 4}),
    [](const auto &one) { return std::to_string(one.index); });

using SanitizedIndex = Sanitized;

TEST_F(SanitizedIndex, ThatIsSureToStrayIsNotOptimizedAway) {
    target.set_feature(Target::NoAsserts);
    for (const char *mode : {"bounds", "all,every-access"}) {
        look_for(mode);
        Func small("small");
        Func out("out");
        small(x) = x;
        out(x) = small(0) + small(400);
        small.compute_root().bound(x, 0, 4);
        EXPECT_THAT(report_of(out, {4}), HasSubstr("small(400), outside its allocation [0, 3]")) << mode;
    }
}

TEST_F(SanitizedIndex, LeavesHalidesOwnErrorsAlone) {
    Func window("window");
    Func out("out");
    window(x) = x;
    out(x) = window(x) + window(x + 1);
    const Param<int> room("room", 1);
    window.compute_at(out, x).bound_extent(x, room);
    EXPECT_THAT(report_of(out, {4}), testing::AllOf(HasSubstr("do not cover"), Not(HasSubstr("sanitizer"))));
}

TEST_F(SanitizedIndex, OnAFalsePromiseIsReportedThoughItStaysInside) {
    const Func table = grid();
    Func out("out");
    out(x) = table(unsafe_promise_clamped(x, 0, 3), 0) + table(20, 0);
    EXPECT_EQ(report_of(out, {4}), "");
    EXPECT_THAT(report_of(out, {6}), HasSubstr("unsafe_promise_clamped says that 4 is in [0, 3]"));
    look_for("values,arithmetic,races");
    EXPECT_EQ(report_of(out, {6}), "");
}

TEST_F(SanitizedIndex, ThatOverflowsIsReportedInsideItsClamp) {
    Param<int> p("p", 1);
    Func out("out");
    out(x) = grid()(clamp(x * p + x * x, 0, 9), 0);
    EXPECT_EQ(report_of(out, {46000}), "");
    EXPECT_THAT(report_of(out, {47000}), HasSubstr("overflows int32 in an index for grid"));
    p.set(1 << 30);
    EXPECT_THAT(report_of(out, {3}), HasSubstr("overflows int32 in"));
}

TEST_F(SanitizedIndex, WhoseBoundOverflowsIsReported) {
    const Param<int> p("p", INT32_MAX - 2);
    Func out("out");
    out(x) = grid()(x + p, 0);
    EXPECT_THAT(
        report_of(out, {8}), testing::ContainsRegex("overflows int32 in (the bounds of|an index for) grid"));
}

TEST_F(SanitizedIndex, FromAFloatMustFitItsType) {
    Param<float> p("p");
    Func out("out");
    out(x) = grid()(clamp(i32(p), 0, 9), 0);
    for (const float fits : {2147483520.0F, -2147483648.0F, 0.0F}) {
        p.set(fits);
        EXPECT_EQ(report_of(out, {1}), "") << fits;
    }
    for (const float beyond : {2147483648.0F, -2147483904.0F, NAN}) {
        p.set(beyond);
        EXPECT_THAT(report_of(out, {1}), HasSubstr("which does not fit int32")) << beyond;
    }
}

TEST_F(SanitizedIndex, OfAStencilNeedsNoCheckInItsLoop) {
    look_for("bounds");
    const ImageParam in(UInt(8), 2, "in");
    Func out("out");
    out(x, y) = in(x - 1, y) + in(x + 1, y) + in(x, y + 1);
    out.vectorize(x, 32);
    const std::string code = lowered(out);
    const size_t work = code.find("[ramp(");
    ASSERT_NE(work, std::string::npos);
    EXPECT_EQ(code.find("report_fault(", work), std::string::npos) << code;
    EXPECT_THAT(code, Not(HasSubstr("vector_reduce")));
}

TEST_F(Sanitized, AnUnknownIntrinsicIsRefusedAndWrittenDown) {
    const Halide::Internal::TemporaryFile faults("faults", "");
    std::ofstream(faults.pathname()).flush();
    setenv("BOUNDSMITH_FAULTS", faults.pathname().c_str(), 1);
    const Expr unknown =
        Halide::Internal::Call::make(Int(32), "spin_bits", {x}, Halide::Internal::Call::PureIntrinsic);
    EXPECT_THAT(refusal_of(clamp(unknown, 0, 3)), HasSubstr("cannot check the intrinsic spin_bits"));
    unsetenv("BOUNDSMITH_FAULTS");
    std::string line;
    std::getline(std::ifstream(faults.pathname()), line);
    EXPECT_THAT(
        line, testing::AllOf(HasSubstr("spin_bits"), testing::EndsWith("\tformat=1\tkind=unchecked")));
}

TEST_F(Sanitized, NonsenseIsRefused) {
    look_for("bounds,everything");
    EXPECT_THAT(refusal_of(x), HasSubstr("BOUNDSMITH_SANITIZE is 'bounds,everything', but must be"));
    look_for("0");
    EXPECT_THAT(lowered(first_five()), Not(HasSubstr("sanitizer")));
}

} // namespace
} // namespace boundsmith
