#include "src/repairs/vulkan_kernels.h"

#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;

Expr as_unsigned(const Expr &value) {
    return Halide::cast(value.type().with_code(Halide::Type::UInt), value);
}

// Makes an expression that names the value as often as it likes.
template <class Body>
Expr with(const Expr &value, Body body) {
    const std::string name = ir::unique_name('t');
    return ir::Let::make(name, value, body(ir::Variable::make(value.type(), name)));
}

// For an operation that rounds down: a negative number is the complement of one that is not.
template <class Operation>
Expr by_complement(const Expr &value, Operation operation) {
    if (value.type().is_uint()) {
        return operation(value);
    }
    const Expr none = ir::make_zero(as_unsigned(value).type());
    return with(Halide::select(value < 0, ~none, none), [&](const Expr &flip) {
        return operation(as_unsigned(value) ^ flip) ^ flip;
    });
}

Expr quotient_or_remainder(const Expr &a, const Expr &b, bool wants_remainder) {
    const Expr none = ir::make_zero(as_unsigned(a).type());
    const Expr is_negative = b < ir::make_zero(b.type());
    return with(Halide::select(is_negative, none - as_unsigned(b), as_unsigned(b)), [&](const Expr &size) {
        const Expr floor = by_complement(a, [&](const Expr &value) { return value / Halide::max(size, 1); });
        const Expr result =
            wants_remainder ? as_unsigned(a) - floor * size : with(floor, [&](const Expr &named) {
                return Halide::select(is_negative, none - named, named);
            });
        return Halide::cast(a.type(), Halide::select(size == none, none, result));
    });
}

class Respeller : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return is_in_a_kernel_ ? IRMutator::mutate(expr) : expr; }

private:
    using IRMutator::visit;

    ir::Stmt visit(const ir::For *loop) override {
        const ir::ScopedValue<bool> inside(
            is_in_a_kernel_, is_in_a_kernel_ || loop->device_api == Halide::DeviceAPI::Vulkan);
        // The host works out the size of a launch.
        return ir::is_gpu(loop->for_type)
                   ? loop_like(*loop, loop->name, mutate(loop->body))
                   : IRMutator::visit(loop);
    }

    // And that of shared memory.
    ir::Stmt visit(const ir::Allocate *storage) override {
        return ir::Allocate::make(
            storage->name, storage->type, storage->memory_type, storage->extents, storage->condition,
            mutate(storage->body), storage->new_expr, storage->free_function, storage->padding);
    }

    template <class Node>
    Expr divided(const Node *node) {
        if (!node->type.is_int_or_uint() || node->type.is_bool()) {
            return IRMutator::visit(node);
        }
        return with(mutate(node->a), [&](const Expr &a) {
            return with(mutate(node->b), [&](const Expr &b) {
                return quotient_or_remainder(a, b, std::same_as<Node, ir::Mod>);
            });
        });
    }
    Expr visit(const ir::Div *node) override { return divided(node); }
    Expr visit(const ir::Mod *node) override { return divided(node); }

    Expr shift(const ir::Call *call) {
        const bool is_right = call->is_intrinsic(ir::Call::shift_right);
        if (call->args[1].type().is_int()) {
            return mutate((is_right ? ir::lower_signed_shift_right : ir::lower_signed_shift_left)(
                call->args[0], call->args[1]));
        }
        if (!is_right) {
            return IRMutator::visit(call);
        }
        return with(mutate(call->args[0]), [&](const Expr &value) {
            return Halide::cast(
                call->type,
                by_complement(value, [&](const Expr &bits) { return bits >> mutate(call->args[1]); }));
        });
    }

    Expr visit(const ir::Call *call) override {
        if (call->is_intrinsic({ir::Call::shift_left, ir::Call::shift_right})) {
            return shift(call);
        }
        // The backend would lower it to the operations above.
        const Expr lowered = call->is_intrinsic() ? ir::lower_intrinsic(call) : Expr();
        return lowered.defined() ? mutate(lowered) : IRMutator::visit(call);
    }

    bool is_in_a_kernel_ = false;
};

class BoolArguments : public ir::IRMutator {
    using IRMutator::visit;

    ir::Stmt visit(const ir::For *loop) override {
        if (loop->device_api != Halide::DeviceAPI::Vulkan) {
            return IRMutator::visit(loop);
        }
        ir::Closure arguments;
        arguments.include(loop);
        std::map<std::string, Expr> narrowed;
        std::map<std::string, Expr> widened;
        for (const auto &[name, type] : arguments.vars) {
            if (type.is_bool()) {
                const std::string wide = ir::unique_name('t');
                narrowed[name] = ir::Variable::make(Halide::Int(32), wide) != 0;
                widened[wide] = Halide::cast<int32_t>(ir::Variable::make(type, name));
            }
        }
        ir::Stmt kernel = ir::substitute(narrowed, ir::Stmt(loop));
        for (const auto &[name, value] : widened) {
            kernel = ir::LetStmt::make(name, value, kernel);
        }
        return kernel;
    }
};

} // namespace

ir::Stmt without_vulkan_bool_arguments(const ir::Stmt &stmt) {
    return mutated(BoolArguments(), stmt);
}

ir::Stmt with_sound_vulkan_arithmetic(const ir::Stmt &stmt) {
    return mutated(Respeller(), stmt);
}

} // namespace boundsmith
