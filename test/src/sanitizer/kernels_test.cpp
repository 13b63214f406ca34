// Faults inside kernels. These run on OpenCL, and are compiled for the other APIs.
#include "test/src/sanitizer/sanitized.h"

namespace boundsmith {
namespace {

using testing::HasSubstr;

class SanitizedKernel : public Sanitized {
protected:
    SanitizedKernel() { target.set_feature(Target::OpenCL); }

    // It stages a table in shared memory, and looks up in it where its input says.
    Func looking_up(int lanes) {
        const Var block("block");
        const Var thread("thread");
        Func table("table");
        Func out("out");
        table(x) = first_five()(x);
        out(x) = table(unsafe_promise_clamped(at(x), 0, 7));
        out.gpu_tile(x, block, thread, 4 * lanes);
        if (lanes > 1) {
            out.vectorize(thread, lanes);
        }
        table.compute_at(out, block).gpu_threads(x);
        return out;
    }

    ImageParam at{Int(32), 1, "at"};
};

TEST_F(SanitizedKernel, ReportsAfterItsLaunch) {
    look_for("values");
    for (const int lanes : {1, 4}) {
        const Func out = looking_up(lanes);
        const auto report_with = [&](int index) {
            Buffer<int> indices(64);
            indices.fill(2)(37) = index;
            indices.set_host_dirty();
            at.set(indices);
            return report_of(out, {64});
        };
        EXPECT_EQ(report_with(4), "");
        EXPECT_THAT(
            report_with(6), HasSubstr("reach the output out(37). It came from the load of five in table"));
        // The access would crash the device.
        EXPECT_THAT(
            report_with(1 << 30), HasSubstr("out reads table(1073741824), outside its allocation [0, 7]"));
    }
}

TEST_F(SanitizedKernel, InWhichEveryThreadFailsGivesOneWholeReport) {
    look_for("bounds");
    Buffer<int> indices(1 << 14);
    indices.for_each_element([&](int i) { indices(i) = i + 1000; });
    indices.set_host_dirty();
    at.set(indices);
    const std::string report = report_of(looking_up(1), {1 << 14});
    std::smatch numbers;
    ASSERT_TRUE(std::regex_search(report, numbers, std::regex(R"(table\((\d+)\).* = (\d+), .* = (\d+))")))
        << report;
    EXPECT_EQ(std::stoi(numbers[1]), 1000 + 4 * std::stoi(numbers[2]) + std::stoi(numbers[3]));
}

TEST_F(SanitizedKernel, GetsNoBarrierUnderAConditionThatOneThreadChanges) {
    const Var block("block");
    const Var thread("thread");
    Func staged("staged");
    Func out("out");
    staged(x) = grid()(unsafe_promise_clamped(at(x), 0, 7), 0);
    out(x) = staged(x);
    out.gpu_tile(x, block, thread, 8);
    staged.compute_at(out, block);
    Pipeline pipeline(out);
    std::ostringstream text;
    text << pipeline.compile_to_module({at}, "f", target).get_conceptual_stmt();
    EXPECT_LE(Internal::split_string(text.str(), "gpu_thread_barrier").size(), 5) << text.str();
    at.set(buffer_of<int>({0, 1, 2, 3, 4, 5, 99, 7}));
    at.get().set_host_dirty();
    look_for("bounds");
    EXPECT_THAT(report_of(out, {8}), HasSubstr("staged reads grid(99, 0)"));
}

TEST_F(SanitizedKernel, CompilesForEveryApi) {
    for (const char *api : {"cuda", "metal", "vulkan", "webgpu", "d3d12compute"}) {
        EXPECT_THAT(lowered(looking_up(1), Target(std::string("x86-64-linux-no_runtime-") + api)),
                    HasSubstr("fault_record"))
            << api;
    }
}

} // namespace
} // namespace boundsmith
