// A Func's value bounds follow its arguments.
#include "test/src/pipelines/fixture.h"

namespace boundsmith {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Func at_root(const Expr &value, const std::string &name = "index") {
    Func func(name);
    func(x) = value;
    return func.compute_root();
}

TEST(ValueBounds, FollowArgumentsThroughNestedCallsAndTuples) {
    const Func odd = at_root(2 * x + 1);
    EXPECT_EQ(needs(odd(x), 10), Span(1, 19));
    EXPECT_EQ(needs(odd(odd(x + 1)), 10), Span(7, 43));
    EXPECT_EQ(needs(odd(x) - x, 10), Span(1, 10));
    Func pair;
    pair(x, y) = {x - y, y * 3};
    pair.compute_root();
    EXPECT_EQ(needs(pair(7, x)[0] + pair(x, 2)[1], 4), Span(10, 13));
}

TEST(ValueBounds, KeepWhatIsKnownAroundLoadedData) {
    const Func wobbly = at_root(x + i32(buffer_of<uint8_t>({1, 2, 3, 4})(x) % 3));
    EXPECT_EQ(needs(wobbly(x), 4), Span(0, 5));
    EXPECT_THAT(refusal_of(at_root(buffer_of<int>({1, 2})(x))(x)), HasSubstr("unbounded"));
}

TEST(ValueBounds, FollowSpecializationsAndParams) {
    for (const bool doubled : {false, true}) {
        const Param<bool> twice("twice", doubled);
        const Param<int> shift("shift", 5);
        Func index = at_root(select(twice, 2 * x, x + shift));
        index.specialize(twice);
        EXPECT_EQ(needs(index(x), 10), doubled ? Span(0, 18) : Span(5, 14));
    }
}

TEST(ValueBounds, NarrowByAConditionThatIsAFunc) {
    const ImageParam in(Int(32), 1, "in");
    const Func limit = at_root(x + 2, "limit");
    const Func is_late = at_root(x > 1, "is_late");
    RDom r(0, 100);
    r.where(r < limit(x));
    r.where(is_late(r));
    Func out;
    out(x) = 0;
    out(x) += in(r);
    EXPECT_EQ(needs(out, in, {5}), Span(2, 5));
}

TEST(ValueBounds, BoundReductions) {
    const RDom r(0, 5);
    const Func digit = at_root(i32(buffer_of<uint8_t>(std::vector<uint8_t>(20))(x) % 10), "digit");
    EXPECT_EQ(needs(argmin(r, digit(x + r))[0], 10), Span(0, 4));
    EXPECT_EQ(needs(argmax(r, digit(x + r))[0], 10), Span(0, 4));
    EXPECT_EQ(needs(minimum(digit(x + r) + 3), 10), Span(3, 12));
    EXPECT_EQ(needs(maximum(x + r), 10), Span(0, 13));
    EXPECT_EQ(needs(sum(digit(x + r) + 1), 10), Span(5, 50));

    Func counts;
    counts(x) = 0;
    counts(digit(r)) += 2;
    counts.compute_root();
    EXPECT_EQ(needs(counts(x), 10), Span(0, 10));
}

TEST(ValueBounds, ClaimNothingOfAnUpdateThatCanGrow) {
    const Param<int> n("n");
    const RDom open(0, n);
    const RDom r(1, 5);
    EXPECT_THAT(refusal_of(sum(open % 2)), HasSubstr("unbounded"));
    Func scan;
    scan(x) = 1;
    scan(r) = scan(r - 1) + 1;
    scan.compute_root();
    EXPECT_THAT(refusal_of(scan(x)), HasSubstr("unbounded"));
    // With no step, it keeps the greatest int32.
    EXPECT_THAT(refusal_of(minimum(open % 2)), HasSubstr("unbounded"));
}

TEST(ValueBounds, ADirectiveOrTheBudgetCutsThemAndTheErrorSaysSo) {
    const Func hidden = set_value_bounds(at_root(2 * x, "hidden"), ValueBounds::opaque);
    EXPECT_THAT(refusal_of(hidden(x)), AllOf(HasSubstr("hidden is opaque"), HasSubstr("set_value_bounds")));
    EXPECT_EQ(needs(set_value_bounds(at_root(clamp(x, 0, 50)), ValueBounds::opaque)(x), 10), Span(0, 50));
    EXPECT_EQ(needs(set_value_bounds(hidden, ValueBounds::automatic)(x), 10), Span(0, 18));

    Expr wide = x;
    for (int i = 2; i < 100; i++) {
        wide += x / i;
    }
    const Func large = at_root(wide, "large");
    EXPECT_THAT(refusal_of(at_root(large(x) + 1)(x)),
                AllOf(HasSubstr("size budget"),
                      HasSubstr("set_value_bounds(large, boundsmith::ValueBounds::transparent)")));
    EXPECT_EQ(needs(set_value_bounds(large, ValueBounds::transparent)(x), 4), Span(0, 5));
    EXPECT_THAT(refusal_of(at_root(x).add_trace_tag("boundsmith.value_bounds=clear")(x)),
                HasSubstr("must end in opaque"));
}

TEST(ValueBounds, AChainThatSimplifiesNeverReachesTheBudget) {
    Func step = at_root(x, "step");
    for (int i = 0; i < 24; i++) {
        step = at_root(min(step(x - 2), step(x + 1)), "step");
    }
    EXPECT_EQ(needs(step(x), 10), Span(-48, -39));
}

} // namespace
} // namespace boundsmith
