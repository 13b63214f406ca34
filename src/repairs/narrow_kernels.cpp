#include "src/repairs/narrow_kernels.h"

#include "rules/bounds.h"
#include "rules/operators.h"
#include "rules/saturating.h"
#include "src/bounds/leaves.h"
#include "src/bounds/lowering_notes.h"
#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::DeviceAPI;
using types::int32;

bool is_wide(const Expr &expr) {
    return expr.type().is_int_or_uint() && expr.type().bits() == 64;
}

bool lacks_wide_integers(DeviceAPI api, const Halide::Target &target) {
    return api == DeviceAPI::Metal || api == DeviceAPI::WebGPU || api == DeviceAPI::D3D12Compute ||
           (api == DeviceAPI::Vulkan && !target.has_feature(Halide::Target::VulkanInt64));
}

// Looks for a saturating cast from 64 bits, or for the clamp that becomes one.
class OwnIntegers : public ir::IRGraphVisitor {
public:
    bool found = false;

private:
    using IRGraphVisitor::include;
    using IRGraphVisitor::visit;

    void include(const Expr &expr) override {
        if (!in_kernel_) {
            return;
        }
        const auto *least = expr.as<ir::Min>();
        const bool clamps =
            least != nullptr && is_wide(expr) && ir::is_const(ir::simplify(least->b), INT32_MAX);
        const ir::Call *cast = ir::Call::as_intrinsic(expr, {ir::Call::saturating_cast});
        found = found || clamps || (cast != nullptr && cast->type.bits() == 32 && is_wide(cast->args[0]));
        IRGraphVisitor::include(expr);
    }

    void visit(const ir::For *loop) override {
        const ir::ScopedValue<bool> inside(in_kernel_, in_kernel_ || ir::is_gpu(loop->for_type));
        IRGraphVisitor::visit(loop);
    }

    bool in_kernel_ = false;
};

Bound as_bound(const Expr &expr) {
    return (is_literal(expr) ? literal_interval(expr) : point_interval(expr, limits(int32)))->lo;
}

class NarrowKernels : public ir::IRMutator {
public:
    explicit NarrowKernels(const Halide::Target &target) : target_(target) {}

    bool has_changed() const { return has_changed_; }

private:
    using IRMutator::visit;

    Bound shifted_left(const Expr &value, const Expr &amount) {
        constexpr int longest_step = 30;
        const Bound by = saturated(amount);
        const Bound step = lesser(greater(by, zero(int32)), Bound::constant(int32, longest_step));
        const Bound one = Bound::constant(int32, 1);
        const Bound up = in_32_bits::product(saturated(value), ops::shift_left.at(one, step));
        const Bound twice = in_32_bits::sum(up, up);
        const Bound down =
            ops::shift_right.at(saturated(value), ops::sub.at(zero(int32), lesser(by, zero(int32))));
        const Bound upward =
            either(int32, ops::le.at(types::boolean, by, Bound::constant(int32, longest_step)), up, twice);
        return either(int32, ops::lt.at(types::boolean, by, zero(int32)), down, upward);
    }

    Bound saturated_call(const ir::Call &call) {
        const auto by = [&](const BoundRule &rule) {
            return rule(saturated(call.args[0]), saturated(call.args[1]));
        };
        if (call.is_intrinsic({ir::Call::widening_add, ir::Call::widen_right_add})) {
            return by(in_32_bits::sum);
        }
        if (call.is_intrinsic({ir::Call::widening_sub, ir::Call::widen_right_sub})) {
            return by(in_32_bits::difference);
        }
        if (call.is_intrinsic({ir::Call::widening_mul, ir::Call::widen_right_mul})) {
            return by(in_32_bits::product);
        }
        if (call.is_intrinsic({ir::Call::shift_left, ir::Call::widening_shift_left})) {
            return shifted_left(call.args[0], call.args[1]);
        }
        if (call.is_intrinsic({ir::Call::shift_right, ir::Call::widening_shift_right})) {
            return shifted_left(call.args[0], 0 - Halide::cast<int64_t>(call.args[1]));
        }
        return Bound::missing(int32);
    }

    // The value held to int32, or missing. The simplifier may have moved a constant out of an operand, so
    // each step saturates.
    Bound saturated(const Expr &expr) {
        const auto by = [&](const BoundRule &rule, const auto *node) {
            return rule(saturated(node->a), saturated(node->b));
        };
        if (const std::optional<Num> literal = literal_value(expr)) {
            return Bound::constant(int32, clamp(*literal, limits(int32).lo, limits(int32).hi));
        }
        if (!expr.type().is_int_or_uint()) {
            return Bound::missing(int32);
        }
        if (!is_wide(expr)) {
            return as_bound(Halide::saturating_cast(Halide::Int(32, expr.type().lanes()), mutate(expr)));
        }
        switch (expr.node_type()) {
        case ir::IRNodeType::Cast:
            return saturated(expr.as<ir::Cast>()->value);
        case ir::IRNodeType::Variable: {
            const Expr *value = wide_lets_.find(expr.as<ir::Variable>()->name);
            return value == nullptr ? Bound::missing(int32) : saturated(Expr(*value));
        }
        case ir::IRNodeType::Add:
            return by(in_32_bits::sum, expr.as<ir::Add>());
        case ir::IRNodeType::Sub:
            return by(in_32_bits::difference, expr.as<ir::Sub>());
        case ir::IRNodeType::Mul:
            return by(in_32_bits::product, expr.as<ir::Mul>());
        case ir::IRNodeType::Div:
            return by(in_32_bits::quotient, expr.as<ir::Div>());
        case ir::IRNodeType::Min:
            return by(lesser, expr.as<ir::Min>());
        case ir::IRNodeType::Max:
            return by(greater, expr.as<ir::Max>());
        case ir::IRNodeType::Call:
            return saturated_call(*expr.as<ir::Call>());
        default:
            return Bound::missing(int32);
        }
    }

    Expr visit(const ir::Call *call) override {
        if (in_kernel_ && call->is_intrinsic(ir::Call::saturating_cast) && call->type == Halide::Int(32) &&
            is_wide(call->args[0])) {
            if (const Bound narrow = saturated(call->args[0]); narrow.present.is_true()) {
                has_changed_ = true;
                return ir::common_subexpression_elimination(narrow.expr());
            }
        }
        return IRMutator::visit(call);
    }

    // A wide let that nothing uses any more would still be compiled.
    template <class Let>
    auto visit_let(const Let *let) -> decltype(let->body) {
        if (!is_wide(let->value) || !ir::is_pure(let->value)) {
            return IRMutator::visit(let);
        }
        const ir::ScopedBinding<Expr> bound(wide_lets_, let->name, let->value);
        auto body = mutate(let->body);
        return ir::stmt_or_expr_uses_var(body, let->name)
                   ? Let::make(let->name, mutate(let->value), body)
                   : body;
    }
    Expr visit(const ir::Let *let) override { return visit_let(let); }
    ir::Stmt visit(const ir::LetStmt *let) override { return visit_let(let); }

    ir::Stmt visit(const ir::For *loop) override {
        const ir::ScopedValue<bool> inside(
            in_kernel_, in_kernel_ || lacks_wide_integers(loop->device_api, target_));
        return IRMutator::visit(loop);
    }

    const Halide::Target &target_;
    ir::Scope<Expr> wide_lets_;
    bool in_kernel_ = false;
    bool has_changed_ = false;
};

} // namespace

void note_own_integers(const ir::Stmt &program) {
    OwnIntegers finder;
    program.accept(&finder);
    LoweringNotes::of_this_thread().kernels_have_own_wide_integers = finder.found;
}

ir::Stmt narrow_kernels(const ir::Stmt &stmt, const Halide::Target &target) {
    NarrowKernels narrowing(target);
    const ir::Stmt narrowed =
        LoweringNotes::of_this_thread().kernels_have_own_wide_integers ? stmt : mutated(narrowing, stmt);
    return narrowing.has_changed() ? narrowed : stmt;
}

} // namespace boundsmith
