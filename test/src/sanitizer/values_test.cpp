// Values that were never computed: those that matter, and those that do not.
#include "test/src/sanitizer/sanitized.h"

namespace {

int calls = 0;

} // namespace

extern "C" int counted_call(int value) {
    calls++;
    return value;
}

extern "C" int copy_stage(halide_buffer_t *in, halide_buffer_t *out) {
    if (in->is_bounds_query()) {
        in->dim[0] = out->dim[0];
    } else if (!out->is_bounds_query()) {
        Halide::Runtime::Buffer<int>(*out).copy_from(Halide::Runtime::Buffer<int>(*in));
    }
    return 0;
}

namespace boundsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Uncomputed : public Sanitized {
protected:
    // The first five sites are fine, and the sixth is reported.
    void expect_report(const Func &out, const std::string &words) const {
        EXPECT_EQ(report_of(out, {5}), "");
        EXPECT_THAT(report_of(out, {6}), HasSubstr(words));
    }

    const Func five = first_five();
    Func middle{"middle"};
    Func out{"out"};
};

TEST_F(Uncomputed, InTheOutputNamesItsLoad) {
    out(x) = five(0) + five(x) * 2 + five(1);
    out.vectorize(x, 4, TailStrategy::GuardWithIf);
    expect_report(out, "out reads five(5), which was never computed, and the value reaches the output out");
}

TEST_F(Uncomputed, IsFollowedThroughOtherFuncs) {
    middle(x) = {0.0F, 1.0F};
    middle(x) = {middle(x)[1], sqrt(f32(five(x)))};
    middle.compute_root();
    out(x) = i32(middle(x)[0] + middle(x)[1]);
    expect_report(out, "reach the output out(5). It came from the load of five in middle.update(0)");
}

TEST_F(Uncomputed, ThatOnlyPartOfATupleHoldsStaysThere) {
    middle(x) = {x, five(x)};
    middle.compute_root();
    out(x) = middle(x)[0];
    EXPECT_EQ(report_of(out, {9}), "");
}

TEST_F(Uncomputed, InAnOutputMayStillBeOverwritten) {
    const RDom r(6, 2);
    out(x) = five(x);
    out(r) = 0;
    EXPECT_THAT(report_of(out, {8}), HasSubstr("reach the output out(5)"));
    Func mended("mended");
    mended(x) = five(x);
    mended(r) = 0;
    mended(5) = 0;
    EXPECT_EQ(report_of(mended, {8}), "");
}

TEST_F(Uncomputed, AsAnIndexMattersThoughTheValueIsNotChosen) {
    out(x) = select(x < 5, grid()(unsafe_promise_clamped(five(x), 0, 16), 0), 0);
    expect_report(out, "reaches an index of grid");
}

TEST_F(Uncomputed, AsAClampedIndexTaintsWhatIsLoaded) {
    out(x) = grid()(clamp(five(x), 0, 16), 0);
    expect_report(out, "out reads five(5), which was never computed");
}

TEST_F(Uncomputed, AsAnIndexThatOnlyItsConstantRangeConfinesIsHarmlessUnlessChosen) {
    out(x) = select(x < 5, grid()(i32(i8(five(x)) | (i8(x % 3) ^ -31)), 0), 0);
    EXPECT_EQ(report_of(out, {9}), "");
}

TEST_F(Uncomputed, AsTheSiteOfAStoreMatters) {
    const Param<int> count("count", 6);
    const RDom r(0, count);
    middle(x) = 0;
    middle(clamp(five(r), 0, 3)) += 1;
    middle.compute_root();
    out(x) = middle(x);
    EXPECT_THAT(report_of(out, {4}), HasSubstr("reaches an index of middle"));
}

TEST_F(Uncomputed, AsTheConditionOnAStoreMatters) {
    RDom r(0, 1);
    r.where(five(x + r) == 123456);
    out(x) = 0;
    out(x) += r + 1;
    expect_report(out, "reaches the condition on a store to out");
}

TEST_F(Uncomputed, ThatAnExternStageAsksForMatters) {
    middle.define_extern("copy_stage", {five}, Int(32), {x});
    middle.compute_root();
    out(x) = middle(x);
    Pipeline pipeline(out);
    pipeline.set_jit_externs({{"copy_stage", JITExtern(copy_stage)}});
    EXPECT_NO_THROW(pipeline.realize({5}));
    EXPECT_THAT(
        [&] { pipeline.realize({6}); },
        testing::Throws<RuntimeError>(testing::Property(&RuntimeError::what, HasSubstr("an extern stage"))));
}

TEST_F(Uncomputed, ThatNothingChoosesIsLegal) {
    const Expr is_known = x < 5;
    for (const Expr &value :
         {select(is_known, five(x), -1), mux(i32(is_known), {x, five(x)}), five(x) * i32(is_known),
          five(x) & select(is_known, 255, 0), i32(is_known && five(x) > 3), i32(!is_known || five(x) > 3),
          select(is_known, grid()(clamp(five(x), 0, 16), 0), 0)}) {
        Func chosen;
        chosen(x) = value;
        EXPECT_EQ(report_of(chosen.vectorize(x, 4), {12}), "") << value;
    }
}

TEST_F(Uncomputed, InATailIsLegalWhateverTheTailDoesWithIt) {
    Func source("source");
    source(x, y) = (x + y) % 4;
    source.compute_root();
    RDom r(0, 4);
    r.where(source(r, y) != 2);
    middle(x, y) = 0;
    middle(clamp(source(r, y), 0, 3), y) += grid()(source(r, y), 0);
    middle.compute_root().update().split(y, y, Var("yi"), 8, TailStrategy::RoundUp);
    out(x, y) = middle(x, y);
    EXPECT_EQ(report_of(out, {4, 3}), "");
}

TEST_F(Uncomputed, FromASkippedStageIsLegal) {
    const Param<bool> wanted("wanted", false);
    middle(x) = x % 7;
    middle.compute_root();
    out(x) = select(wanted, grid()(middle(x), 0), 0);
    EXPECT_EQ(report_of(out, {9}), "");
}

TEST_F(Uncomputed, IsWhatAFoldHasOverwritten) {
    target.set_feature(Target::NoAsserts);
    for (const int factor : {1, 2}) {
        Param<int> delay("delay");
        delay.set_range(0, 3);
        Func rows("rows");
        Func delayed("delayed");
        rows(x, y) = x + y;
        delayed(x, y) = rows(x, y) + rows(x, y - delay);
        rows.store_root().compute_at(delayed, y).fold_storage(y, factor);
        delay.set(factor - 1);
        EXPECT_EQ(report_of(delayed, {4, 9}), "");
        delay.set(factor);
        EXPECT_THAT(report_of(delayed, {4, 9}), HasSubstr("or was overwritten in its fold")) << factor;
    }
}

TEST_F(Uncomputed, IsWhatHoistedStorageKeptFromTheLastTime) {
    const RDom r(0, 1);
    middle(x, y) = undef<int>();
    middle(x, r) = x;
    out(x, y) = middle(x, y);
    middle.compute_at(out, y).hoist_storage_root();
    EXPECT_EQ(report_of(out, {4, 1}), "");
    EXPECT_THAT(report_of(out, {4, 2}), HasSubstr("out reads middle(0, 1), which was never computed"));
}

TEST_F(Uncomputed, IsNotWhatAnAsyncWindowOrACacheHolds) {
    Func cached("cached");
    cached(x) = 3 * x;
    cached.compute_root().memoize();
    middle(x, y) = cached(x) + y;
    out(x, y) = middle(x, y - 1) + middle(x, y + 1);
    middle.store_root().compute_at(out, y).fold_storage(y, 4).async();
    for (int time = 0; time < 2; time++) {
        EXPECT_THAT(run(out, {2, 2}), ElementsAre(0, 6, 2, 8));
    }
}

TEST_F(Uncomputed, SurvivesAnAtomicReduction) {
    const Param<int> count("count", 8);
    const RDom r(0, count);
    middle() = 0;
    middle() += five(r);
    middle.compute_root().update().atomic().vectorize(r, 4, TailStrategy::GuardWithIf);
    out(x) = middle();
    EXPECT_THAT(report_of(out, {1}), HasSubstr("the load of five in middle.update(0)"));
}

TEST_F(Sanitized, AnImpureCallIsStillMadeOnce) {
    const Expr call = Internal::Call::make(Int(32), "counted_call", {x}, Internal::Call::Extern);
    Func out("out");
    out(x) = select(call < 5, first_five()(clamp(x, 0, 7)), 0);
    Pipeline pipeline(out);
    pipeline.set_jit_externs({{"counted_call", JITExtern(counted_call)}});
    calls = 0;
    pipeline.realize({8});
    EXPECT_EQ(calls, 8);
}

} // namespace
} // namespace boundsmith
