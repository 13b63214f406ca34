// An access that stock can bound must not be refused for want of a rule.
#include "src/boxes/box_walker.h"
#include "verifier/audit/probes.h"

#include <gtest/gtest.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// A coordinate, a Param, a few small values, and a constant.
std::vector<Expr> operands_of(Type type, size_t position) {
    const Expr x = ir::Variable::make(Halide::Int(32), "x" + std::to_string(position));
    const Halide::Type own = to_halide(type);
    std::vector<Expr> operands{
        ir::Variable::make(own, "p" + std::to_string(position)), Halide::cast(own, x % 4 + 1),
        ir::make_const(own, type.is_bool() ? 1 : 3)};
    if (type == types::int32 || type.is_float()) {
        operands.push_back(Halide::cast(own, x));
    }
    return operands;
}

bool stock_has_symbolic_bounds(const Expr &index, const IntervalScope &scope) {
    try {
        const HalideInterval ends = ir::bounds_of_expr_in_scope(index, scope);
        return ends.is_bounded() && !ir::is_const(ir::simplify(ends.min)) &&
               !ir::is_const(ir::simplify(ends.max));
    } catch (const Halide::Error &) {
        return false;
    }
}

TEST(BesideStock, EachOperatorThatStockBoundsIsBounded) {
    IntervalScope scope;
    for (const std::string name : {"x0", "x1", "x2"}) {
        scope.push(name, {ir::Variable::make(Halide::Int(32), name + ".min"),
                          ir::Variable::make(Halide::Int(32), name + ".max")});
    }
    size_t compared = 0;
    std::map<std::string, Expr> refused;
    for (const Probe &probe : probes()) {
        const Signature &signature = probe.signature;
        if (signature.result != types::int32 && signature.result != types::float32) {
            continue;
        }
        for (size_t choice = 0; choice < size_t{1} << 2 * signature.arity(); choice++) {
            std::vector<Expr> operands;
            for (size_t i = 0; i < signature.arity(); i++) {
                const std::vector<Expr> kinds = operands_of(signature[i], i);
                operands.push_back(kinds[(choice >> 2 * i) % 4 % kinds.size()]);
            }
            const Expr index = Halide::cast<int32_t>(probe.build(operands));
            if (index.type().is_scalar() && stock_has_symbolic_bounds(index, scope)) {
                compared++;
                const Expr read = ir::Call::make(Halide::Int(32), "f", {index}, ir::Call::Halide);
                if (!find_boxes(read, {true, false, "f", scope, {}}).at("f")[0].is_bounded()) {
                    refused.emplace(probe.name + std::to_string(choice), index);
                }
            }
        }
    }
    EXPECT_GT(compared, 1000U);
    for (const auto &[name, index] : refused) {
        ADD_FAILURE() << index;
    }
}

} // namespace
} // namespace boundsmith
