#include "src/bounds/lowered_forms.h"

#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

Expr lowered(const ir::Call &call) {
    // Halide's own lowering would spread the low part's sign.
    if (call.is_intrinsic(ir::Call::concat_bits)) {
        const Expr low = Halide::cast(Halide::UInt(16, call.type.lanes()), call.args[0]);
        return Halide::cast(call.type, call.args[1]) * (1 << 16) + Halide::cast(call.type, low);
    }
    return call.is_intrinsic(ir::Call::extract_bits)
               ? ir::lower_extract_bits(&call)
               : ir::lower_intrinsic(&call);
}

} // namespace

Expr lowered_for_its_bounds(const Expr &node, std::span<const Bounded> operands, const Deduced &result) {
    const auto is_constant = [](const Bounded &operand) { return operand.interval->is_constant().is_true(); };
    const ir::Call *call = ir::Call::as_intrinsic(
        node, {ir::Call::extract_bits, ir::Call::concat_bits, ir::Call::mul_shift_right,
               ir::Call::rounding_mul_shift_right});
    if (call == nullptr || node.type().bits() != 32 || !result->is_constant().is_true() ||
        std::all_of(operands.begin(), operands.end(), is_constant)) {
        return {};
    }
    // Lowering simplifies, which is not safe on operands in which one name hides another.
    std::vector<Expr> names;
    names.reserve(call->args.size());
    for (const Expr &operand : call->args) {
        names.push_back(ir::Variable::make(operand.type(), ir::unique_name('t')));
    }
    Expr whole = lowered(*with_children(node, names, node.type().lanes()).as<ir::Call>());
    for (size_t i = 0; whole.defined() && i < names.size(); i++) {
        whole = ir::Let::make(names[i].as<ir::Variable>()->name, call->args[i], whole);
    }
    return whole;
}

} // namespace boundsmith
