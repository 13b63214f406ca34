#include "src/clamp_unsafe_accesses/defined_operands.h"

#include "src/bounds/doubts.h"
#include "src/clamp_unsafe_accesses/bounded_read.h"
#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class DefinedOperands : public ir::IRMutator {
public:
    explicit DefinedOperands(const NameVisitor &saw) : saw_(saw) {}

private:
    using IRMutator::visit;

    Expr visit(const ir::Variable *variable) override {
        saw_(variable->name);
        return variable;
    }

    // LLVM takes a float to fit too, and would leave a narrow result outside its own type.
    Expr visit(const ir::Cast *cast) override {
        const bool is_narrow = cast->type.is_int_or_uint() && !cast->type.is_bool() && cast->type.bits() < 32;
        if (!is_narrow || !cast->value.type().is_float()) {
            return IRMutator::visit(cast);
        }
        // Without the mask, the simplifier would join the two casts again.
        const Expr whole = ir::Cast::make(Halide::Int(32, cast->type.lanes()), mutate(cast->value));
        return ir::Cast::make(cast->type, whole & ((1 << cast->type.bits()) - 1));
    }

    Expr visit(const ir::Call *call) override {
        Expr node = IRMutator::visit(call);
        const std::optional<Operation> operation = as_operation(node);
        const std::optional<int> limit = operation ? amount_limit(*operation) : std::nullopt;
        if (!limit || ir::is_const(call->args.back())) {
            return node;
        }
        std::vector<Expr> operands = children_of(node);
        const Halide::Type type = operands.back().type();
        const Expr least = ir::make_const(type, type.is_int() ? 1 - *limit : 0);
        operands.back() = clamped(operands.back(), {least, ir::make_const(type, *limit - 1)});
        return with_children(node, operands, 1);
    }

    const NameVisitor &saw_;
};

} // namespace

Expr with_defined_operands(const Expr &expr, const NameVisitor &saw) {
    return mutated(DefinedOperands(saw), expr);
}

} // namespace boundsmith
