#include "src/bounds/doubts.h"

#include "verifier/eval/sampler.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

void expect_defined(const Operator &op, const Signature &signature, Sampler &sampler) {
    for (int i = 0; i < 200; i++) {
        std::vector<Num> operands;
        for (const Type type : signature.operands()) {
            operands.push_back(sampler.number(type));
        }
        ASSERT_TRUE(op.definition.meaning(signature, operands).defined.is_true())
            << op.definition.name << signature.name() << " at " << operands.front().to_string() << ", "
            << operands.back().to_string();
    }
}

// No index that uses only these gets a clamp.
TEST(Doubts, EachTotalOperatorIsDefinedOnAllIntegers) {
    Sampler sampler(1);
    size_t checked = 0;
    for (const Operator *op : Operator::all()) {
        for (const Signature &signature : op->definition.signatures) {
            if (is_total(*op) && signature.result.is_integer() && signature[0].is_integer()) {
                expect_defined(*op, signature, sampler);
                checked++;
            }
        }
    }
    EXPECT_GT(checked, 300U);
}

} // namespace
} // namespace boundsmith
