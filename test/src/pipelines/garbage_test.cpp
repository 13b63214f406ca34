// A buffer may hold garbage where no stage needs its value. With heap memory poisoned, garbage that reached
// an index would crash these.
#include "test/src/pipelines/fixture.h"

namespace boundsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Garbage : public testing::Test {
protected:
    Garbage() {
        table(x) = x;
        table.compute_root();
    }

    // A value from 0 to 3 that is not known when compiling.
    static Expr loaded() { return i32(buffer_of<uint8_t>({2, 1, 3, 0})(x % 4) % 4); }

    void define_index(const Expr &value) {
        index(x) = value;
        index.compute_root().store_in(MemoryType::Heap);
    }

    std::vector<int> through_a_rounded_up_stage(const Expr &value) {
        mid(x) = value;
        mid.compute_root().vectorize(x, 16, TailStrategy::RoundUp);
        out(x) = mid(x);
        return run(out, {3});
    }

    Func table{"table"};
    Func index{"index"};
    Func mid{"mid"};
    Func out{"out"};
};

TEST_F(Garbage, InATailIsClampedToTheBoundsAtThatCall) {
    define_index(10 * x + loaded());
    EXPECT_THAT(through_a_rounded_up_stage(table(index(x))), ElementsAre(2, 11, 23));
}

TEST_F(Garbage, IsReplacedByAValueThatIsKnownExactly) {
    define_index(3 * x - 1);
    EXPECT_THAT(through_a_rounded_up_stage(table(index(x))), ElementsAre(-1, 2, 5));
}

TEST_F(Garbage, IsClampedOnTheOneSideThatIsKnown) {
    define_index(min(buffer_of<int>({2, -7, 500})(x), 100));
    EXPECT_THAT(through_a_rounded_up_stage(table(max(index(x), 0))), ElementsAre(2, 0, 100));
}

TEST_F(Garbage, IsClampedWhenItComesThroughALet) {
    define_index(loaded());
    EXPECT_THAT(
        through_a_rounded_up_stage(table(index(x)) + table(index(x) + 1) * index(x)), ElementsAre(8, 3, 15));
}

TEST_F(Garbage, IsClampedAfterItHasPassedThroughAnotherFunc) {
    define_index(loaded());
    Func relay("relay");
    relay(x) = index(x) + 1;
    relay.compute_at(mid, x);
    EXPECT_THAT(through_a_rounded_up_stage(table(relay(x))), ElementsAre(3, 2, 4));
}

TEST_F(Garbage, IsClampedInTheIndexOfAStore) {
    define_index(loaded());
    mid(x, y) = 0;
    mid(x, index(x)) = 1;
    mid.compute_root().update().vectorize(x, 16, TailStrategy::RoundUp);
    out(x) = mid(x, 1);
    EXPECT_THAT(run(out, {3}), ElementsAre(0, 1, 0));
}

TEST_F(Garbage, IsClampedInAConditionThatLimitsARegion) {
    define_index(loaded());
    RDom r(0, 50'000'000);
    r.where(r < index(x));
    mid(x) = 0;
    mid(x) += table(r) + 1;
    mid.compute_root().update().split(x, x, y, 4, TailStrategy::RoundUp);
    out(x) = mid(x);
    EXPECT_THAT(run(out, {3}), ElementsAre(3, 1, 6));
}

TEST_F(Garbage, IsClampedInTheArmOfASelectThatIsNotChosen) {
    index(x) = loaded();
    out(x, y) = select(x < 2, table(index(x)), -1);
    index.compute_at(out, y).store_in(MemoryType::Heap);
    EXPECT_THAT(run(out, {4, 1}), ElementsAre(2, 1, -1, -1));
}

TEST_F(Garbage, IsClampedWhereAStoreWasLeftOut) {
    define_index(clamp(select(x == 0, loaded(), undef<int>()), 0, 3));
    out(x) = table(index(x)) * select(x == 0, 1, 0);
    EXPECT_THAT(run(out, {3}), ElementsAre(2, 0, 0));
}

TEST_F(Garbage, NeedsNoClampWhereEveryReadIsOfAComputedPoint) {
    define_index(10 * x + loaded());
    Func exact("exact");
    exact(x) = 3 * x + 1;
    exact.compute_root();
    mid(x) = table(index(x)) + table(exact(x));
    mid.compute_root().split(x, x, y, 2, TailStrategy::GuardWithIf);
    out(x) = mid(x);
    const std::string code = lowered(out);
    const std::string consumer = code.substr(code.find("produce mid"));
    EXPECT_THAT(consumer, testing::AllOf(HasSubstr("[" + index.name() + "["),
                                         HasSubstr("[" + exact.name() + "["), Not(HasSubstr("min("))));
    EXPECT_THAT(run(out, {3}), ElementsAre(3, 15, 30));
}

} // namespace
} // namespace boundsmith
