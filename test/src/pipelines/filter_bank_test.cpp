#include "test/src/pipelines/filter_bank.h"

#include "test/src/pipelines/fixture.h"

namespace boundsmith {
namespace {

using testing::ContainsRegex;

int stores = 0;

template <class Event>
int lanes_of(const Event &event) {
    if constexpr (requires { event.lanes; }) {
        return event.lanes;
    } else {
        return event.type.lanes;
    }
}

// Checks every pixel, across the place where the choice wraps round. Gives the weights staged for each.
double weights_per_pixel(FilterBank &filters, int tile, int width = 8256) {
    constexpr int height = 8;
    stores = 0;
    filters.staged.trace_stores();
    filters.out.jit_handlers().custom_trace = [](JITUserContext *, const halide_trace_event_t *event) {
        stores += event->event == halide_trace_store ? lanes_of(*event) : 0;
        return 0;
    };
    const std::vector<int> pixels = run(filters.out, {width, height});
    for (int i = 0; i < width * height; i++) {
        if (pixels.at(static_cast<size_t>(i)) != FilterBank::value_at(tile, i % width, i / width)) {
            ADD_FAILURE() << "pixel " << i << " is wrong";
            break;
        }
    }
    return static_cast<double>(stores) / (width * height);
}

const std::string allocates_25 = R"(allocate bank[_a-z$0-9]*\[int32 \* (25|5 \* 5( \* 1)?)\])";

TEST(FilterBank, StagesOneFilterForEachPixel) {
    FilterBank filters(1);
    filters.which.compute_at(filters.out, x);
    filters.staged.compute_at(filters.out, x);
    EXPECT_THAT(lowered(filters.out), ContainsRegex(allocates_25));
    EXPECT_EQ(weights_per_pixel(filters, 1), 25);
}

TEST(FilterBank, StagesOneFilterForEachLaneOfAVector) {
    FilterBank filters(1);
    const Var lane("lane");
    filters.out.split(x, x, lane, 8).vectorize(lane);
    filters.which.compute_at(filters.out, x);
    filters.staged.compute_at(filters.out, lane);
    EXPECT_THAT(lowered(filters.out),
                ContainsRegex(R"(allocate bank[_a-z$0-9]*\[int32 \* (200|8 \* 5 \* 5( \* 1)?)\])"));
    EXPECT_EQ(weights_per_pixel(filters, 1), 25);
}

TEST(FilterBank, StagesOneFilterWithAVectorizedWrapper) {
    FilterBank filters(1);
    filters.which.compute_at(filters.out, x);
    filters.staged.compute_at(filters.out, x).vectorize(x);
    EXPECT_THAT(lowered(filters.out), ContainsRegex(allocates_25));
    EXPECT_EQ(weights_per_pixel(filters, 1), 25);
}

FilterBank tiled(const std::function<void(Func)> &align) {
    FilterBank filters(8);
    align(filters.out);
    filters.out.tile(x, y, Var("xi"), Var("yi"), 8, 8);
    filters.which.compute_at(filters.out, x);
    filters.staged.compute_at(filters.out, x);
    return filters;
}

TEST(FilterBank, StagesOneFilterForEachAlignedTile) {
    for (FilterBank filters :
         {tiled([](Func out) { out.bound(x, 0, 8256).bound(y, 0, 8); }),
          tiled([](Func out) { out.align_bounds(x, 8).align_bounds(y, 8); })}) {
        EXPECT_THAT(lowered(filters.out), ContainsRegex(allocates_25));
        EXPECT_EQ(weights_per_pixel(filters, 8) * 64, 25);
    }
}

TEST(FilterBank, FindsTheExtentOfAnUnalignedTileAtRunTime) {
    FilterBank filters = tiled([](const Func &) {});
    EXPECT_LT(weights_per_pixel(filters, 8, 8253) * 64, 26);
}

TEST(FilterBank, TakesOneFilterOfGpuSharedMemory) {
    FilterBank filters(8);
    filters.out.bound(x, 0, 64).bound(y, 0, 64).gpu_tile(x, y, Var("xi"), Var("yi"), 8, 8);
    filters.which.compute_at(filters.out, x).gpu_threads(x, y).store_in(MemoryType::Heap);
    filters.staged.compute_at(filters.out, x).gpu_threads(x, y).store_in(MemoryType::GPUShared);
    struct SharedSize : Internal::IRMutator {
        std::string text;
        using IRMutator::visit;
        Internal::Stmt visit(const Internal::Allocate *allocation) override {
            if (allocation->memory_type == MemoryType::GPUShared) {
                text += std::to_string(allocation->constant_allocation_size() * allocation->type.bytes()) +
                        " bytes";
            }
            return IRMutator::visit(allocation);
        }
    } shared;
    filters.out.add_custom_lowering_pass(&shared, nullptr);
    filters.out.compile_to_module({}, "f", get_host_target().with_feature(Target::OpenCL));
    // Halide's main rounds it up to 16.
    EXPECT_THAT(shared.text, testing::AnyOf("100 bytes", "112 bytes"));
}

TEST(FilterBank, ADimensionThatIsSplitKeepsItsWholePeriod) {
    const ImageParam in(Int(32), 1, "in");
    Func staged("staged");
    Func out;
    staged(x) = in(x);
    out(x) = staged(x % 64);
    staged.compute_at(out, x).vectorize(x, 8);
    EXPECT_EQ(needs(out, in, {3}), Span(0, 63));
}

} // namespace
} // namespace boundsmith
