// What the engine adds to a program must suit its target, and leave its fast loops fast.
#include "test/src/pipelines/fixture.h"

namespace boundsmith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class KernelsWithoutWideIntegers : public testing::TestWithParam<const char *> {};

TEST_P(KernelsWithoutWideIntegers, StageATableAtAClampedIndex) {
    const Param<int> p("p");
    for (const Expr &index : {x * y, x * y * p + x, (x + p) << (y % 8), x * y / (p - y)}) {
        Func table("table");
        Func out("out");
        table(x) = 3 * x + 1;
        out(x, y) = table(clamp(index, 0, 63));
        out.gpu_tile(x, y, Var("xi"), Var("yi"), 8, 8);
        table.compute_at(out, x);
        EXPECT_THAT(
            lowered(out, Target(std::string("x86-64-linux-no_runtime-") + GetParam())), HasSubstr("_run("))
            << index;
    }
}

INSTANTIATE_TEST_SUITE_P(OnEachApi, KernelsWithoutWideIntegers,
                         testing::Values("metal", "webgpu", "d3d12compute", "vulkan"));

TEST(DenseLoads, KeepNoSideOfTheirClampAwayFromTheEdges) {
    const ImageParam image(Float(32), 2, "image");
    const Param<int> patch("patch");
    const Param<int> search("search");
    const RDom in_patch(-(patch / 2), patch);
    const RDom in_search(-(search / 2), search);
    const Var dx("dx");
    const Var tile("tile");
    const Func edged = BoundaryConditions::repeat_edge(image);
    Func difference("difference");
    Func distance("distance");
    Func out("out");
    difference(x, y, dx) = edged(x, y) - edged(x + dx, y);
    distance(x, y, dx) = sum(difference(x + in_patch, y, dx));
    out(x, y) = sum(distance(x, y, in_search));
    out.tile(x, y, tile, Var("row"), x, y, 16, 8).vectorize(x);
    difference.compute_at(out, tile).vectorize(x, 16);
    const std::string code = lowered(out, Target("x86-64-linux-avx512_skylake"));
    EXPECT_THAT(code, HasSubstr("image[ramp("));
    EXPECT_THAT(code, Not(HasSubstr("image[max(ramp(")));
    EXPECT_THAT(code, Not(HasSubstr("image[min(ramp(")));
}

TEST(HostCopies, AreRefreshedBeforeABoundReadsThem) {
    const Target device = get_host_target().with_feature(Target::OpenCL);
    Buffer<int> offset = buffer_of<int>({0});
    offset.set_host_dirty(false);
    Func writer("writer");
    writer(x) = 5000;
    writer.gpu_single_thread().realize(offset, device);
    ASSERT_TRUE(offset.device_dirty());

    Func table("table");
    Func out("out");
    table(x) = x;
    table.compute_root();
    out(x) = table(x + offset(Expr(0)));
    Buffer<int> got = out.realize({2}, device);
    got.copy_to_host();
    EXPECT_THAT(std::vector(got.data(), got.data() + 2), ElementsAre(5000, 5001));
}

} // namespace
} // namespace boundsmith
