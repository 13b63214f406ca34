// Halide's later passes need bounds of a shape that cancels. These fail on bounds that are merely sound.
#include "test/src/pipelines/fixture.h"

namespace boundsmith {
namespace {

size_t largest_allocation = 0;

TEST(Schedules, NestedPredicatedTailsAllocateNoMoreThanIsUsed) {
    std::array<Func, 4> stages;
    stages[0](x) = x;
    for (size_t i = 1; i < stages.size(); i++) {
        stages.at(i)(x) = stages.at(i - 1)(x);
    }
    stages[3].split(x, x, y, 64, TailStrategy::GuardWithIf);
    stages[2].compute_at(stages[3], x).split(x, x, y, 16, TailStrategy::PredicateStores);
    stages[1].compute_at(stages[2], x).split(x, x, y, 4, TailStrategy::PredicateStores);
    stages[0].compute_root();
    stages[3].jit_handlers().custom_malloc = [](JITUserContext *context, size_t size) {
        largest_allocation = std::max(largest_allocation, size);
        return poisoned(context, size);
    };
    stages[3].jit_handlers().custom_free = [](JITUserContext *, void *memory) { std::free(memory); };
    stages[3].realize({1024});
    EXPECT_EQ(largest_allocation / sizeof(int) / 8, 1024U / 8);
}

TEST(Schedules, AChainOfSlidingWindowsIsFolded) {
    std::array<Func, 4> stages;
    stages[0](x, y) = x + y;
    for (size_t i = 1; i < stages.size(); i++) {
        stages.at(i)(x, y) = stages.at(i - 1)(x, y - 1) + stages.at(i - 1)(x, y + 1);
        stages.at(i - 1).store_root().compute_at(stages.back(), y);
    }
    const std::string code = lowered(stages.back().bound(x, 0, 10));
    // Halide folds the middle one with neither engine.
    for (const size_t i : {0U, 2U}) {
        EXPECT_THAT(code, testing::HasSubstr("allocate " + stages.at(i).name() + "[int32 * 10 * 4]"));
    }
    EXPECT_EQ(run(stages.back(), {10, 9}).back(), 8 * 17);
}

TEST(Schedules, AnAsyncProducerKeepsItsRingAndHasASlotToItself) {
    for (const auto &[first, ring] : {std::pair(0, 2), {1, 2}, {1, 3}, {0, 1}}) {
        Func point("point");
        Func out("out");
        point(x, y) = 10 * y + x;
        out(x, y) = point(x, y);
        point.compute_at(out, x).hoist_storage_root().ring_buffer(ring).async();
        out.bound(x, first, 3);
        EXPECT_THAT(lowered(out), testing::HasSubstr(" * " + std::to_string(std::max(ring, 2)) + "]"))
            << ring;
        Buffer<int> result(3, 200);
        result.set_min(first, 0);
        out.realize(result);
        result.for_each_element([&](int column, int row) {
            EXPECT_EQ(result(column, row), 10 * row + column);
        });
    }
}

TEST(Schedules, ARingWhoseInnerLoopVariesIsOneBuffer) {
    for (const TailStrategy tail :
         {TailStrategy::RoundUp, TailStrategy::GuardWithIf, TailStrategy::Predicate}) {
        const Var inner("inner");
        Func row("row");
        Func out("out");
        row(x, y) = x + y;
        out(x, y) = row(x, y) + row(x + 1, y);
        out.split(y, y, inner, 3, tail);
        row.compute_at(out, inner).hoist_storage_root().ring_buffer(2).async();
        EXPECT_EQ(lowered(out).find("semaphore") != std::string::npos, tail == TailStrategy::RoundUp);
    }
}

TEST(Schedules, AnAsyncFuncMayBeComputedInEachSpecialization) {
    const Param<bool> flag("flag", true);
    Func row("row");
    Func out("out");
    row(x, y) = x + y;
    out(x, y) = row(x, y) + row(x, y + 1);
    out.specialize(flag);
    row.compute_at(out, y).store_root().async();
    EXPECT_EQ(run(out, {2, 2}), (std::vector{1, 3, 3, 5}));
}

} // namespace
} // namespace boundsmith
