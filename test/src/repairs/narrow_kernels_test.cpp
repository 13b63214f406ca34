// No device here lacks 64-bit integers, so what such a kernel would compute is evaluated instead.
#include "src/repairs/narrow_kernels.h"

#include "fuzz/oracle/compiled_bound.h"
#include "src/ir/children.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

Expr in_a_metal_kernel(const Expr &value) {
    const ir::Stmt kernel = ir::For::make(
        "i", 0, 1, ir::ForType::GPUBlock, Halide::Partition::Auto, Halide::DeviceAPI::Metal,
        ir::Evaluate::make(value));
    note_own_integers(ir::Evaluate::make(0));
    const ir::Stmt narrowed = narrow_kernels(kernel, Halide::Target("x86-64-osx-metal"));
    return narrowed.as<ir::For>()->body.as<ir::Evaluate>()->value;
}

TEST(NarrowKernels, ASaturatedEndKeepsItsValueIn32Bits) {
    const Expr a = Halide::cast<int64_t>(ir::Variable::make(Halide::Int(32), "a"));
    const Expr b = Halide::cast<int64_t>(ir::Variable::make(Halide::Int(32), "b"));
    const std::vector<int> values{
        INT32_MIN, INT32_MIN + 1, -65536, -46341, -1, 0, 1, 3, 32768, 46341, INT32_MAX};
    for (const Expr &wide :
         {a * b, a + b, a - b, a / b, a * 128, Halide::min(a * b, 63), a << Halide::clamp(b, -31, 31)}) {
        const Expr bound = Halide::saturating_cast<int32_t>(wide);
        const Expr narrow = in_a_metal_kernel(bound);
        EXPECT_FALSE(has_node<ir::Cast>(narrow, [](const ir::Cast &cast) { return cast.type.bits() == 64; }))
            << narrow;
        for (const int first : values) {
            for (const int second : values) {
                const Model at{{"a", first}, {"b", second}};
                EXPECT_EQ(fuzz::compiled_bound(narrow, at).value.value_or(-7).to_string(),
                          fuzz::compiled_bound(bound, at).value.value_or(-9).to_string())
                    << bound << " at " << first << ", " << second;
            }
        }
    }
}

} // namespace
} // namespace boundsmith
