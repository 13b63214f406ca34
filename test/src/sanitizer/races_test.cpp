#include "test/src/sanitizer/sanitized.h"

namespace boundsmith {
namespace {

using testing::HasSubstr;

class Race : public Sanitized {
protected:
    Race() {
        sites.set(buffer_of<uint8_t>({0, 1, 2, 3, 4, 5}));
        out(x) = 0;
    }

    void share_a_site() { sites.get().as<uint8_t>()(4) = 1; }

    ImageParam sites{UInt(8), 1, "sites"};
    const RDom r{0, 6, "r"};
    const Expr site = i32(sites(r));
    Func out{"out"};
};

TEST_F(Race, ShowsOnOneThreadWhenTwoIterationsUpdateASite) {
    out(site) += 1;
    out.update().allow_race_conditions().parallel(r);
    EXPECT_EQ(report_of(out, {256}), "");
    share_a_site();
    EXPECT_THAT(report_of(out, {256}),
                HasSubstr("out.update(0) has a race: it reads out(1), and another iteration of"));
}

TEST_F(Race, IsNoneWhenBothStoreOneValue) {
    Param<int> step("step", 0);
    out(site) = 7 + r * step;
    out.update().allow_race_conditions().parallel(r);
    share_a_site();
    EXPECT_EQ(report_of(out, {256}), "");
    step.set(1);
    EXPECT_THAT(report_of(out, {256}), HasSubstr("writes a different value there"));
}

TEST_F(Race, IsFoundWhenTheReadComesFirst) {
    out(r) = out(r + 1) + 1;
    out.update().allow_race_conditions().parallel(r);
    EXPECT_THAT(
        report_of(out, {8}), HasSubstr("it writes out(1), and another iteration of out.s1.r$x reads it"));
}

TEST_F(Race, IsNoneUnderAtomic) {
    out(site) += 1;
    out.update().atomic().parallel(r);
    share_a_site();
    EXPECT_EQ(report_of(out, {256}), "");
}

TEST_F(Race, IsOnlyBetweenIterationsOfOneRunOfTheLoop) {
    const RVar outer("outer");
    const RVar inner("inner");
    out(site) += 1;
    out.update().allow_race_conditions().split(r, outer, inner, 3).parallel(inner);
    share_a_site();
    EXPECT_EQ(report_of(out, {256}), "");
    out.update().parallel(outer);
    EXPECT_THAT(report_of(out, {256}), HasSubstr("another iteration of out.s1.r$x.outer"));
}

TEST_F(Race, IsFoundInAKernel) {
    target.set_feature(Target::OpenCL);
    out(site) += 1;
    out.update().allow_race_conditions().gpu_tile(r, RVar("block"), RVar("thread"), 3);
    EXPECT_EQ(report_of(out, {256}), "");
    share_a_site();
    EXPECT_THAT(report_of(out, {256}), HasSubstr("has a race"));
}

} // namespace
} // namespace boundsmith
