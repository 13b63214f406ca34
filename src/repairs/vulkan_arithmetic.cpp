#include "src/repairs/vulkan_arithmetic.h"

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

Expr shifted_down(const Expr &value, int bits) {
    return value >> ir::make_const(value.type(), bits);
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

// Adds neighbouring fields, each twice as wide as the last.
Expr ones_in(Expr bits) {
    for (int width = 1; width < bits.type().bits(); width *= 2) {
        const uint64_t low_fields = (UINT64_MAX >> (64 - bits.type().bits())) / ((uint64_t{1} << width) + 1);
        const Expr mask = ir::make_const(bits.type(), low_fields);
        bits = with(bits, [&](const Expr &named) {
            return (named & mask) + (shifted_down(named, width) & mask);
        });
    }
    return bits;
}

Expr count_of_bits(const ir::Call &call, Expr bits) {
    if (call.is_intrinsic(ir::Call::count_trailing_zeros)) {
        bits = with(bits, [](const Expr &named) { return ~named & (named - 1); });
    } else if (call.is_intrinsic(ir::Call::count_leading_zeros)) {
        for (int width = 1; width < bits.type().bits(); width *= 2) {
            bits = with(bits, [&](const Expr &named) { return named | shifted_down(named, width); });
        }
        bits = ~bits;
    }
    return Halide::cast(call.type, ones_in(bits));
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
                   ? make_loop(loop->name, loop->min, extent_of(*loop), loop->for_type,
                               loop->partition_policy, loop->device_api, mutate(loop->body))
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
        if (call->is_intrinsic(
                {ir::Call::popcount, ir::Call::count_leading_zeros, ir::Call::count_trailing_zeros})) {
            return count_of_bits(*call, as_unsigned(mutate(call->args[0])));
        }
        // The backend would lower it to the operations above.
        const Expr lowered = call->is_intrinsic() ? ir::lower_intrinsic(call) : Expr();
        return lowered.defined() ? mutate(lowered) : IRMutator::visit(call);
    }

    bool is_in_a_kernel_ = false;
};

} // namespace

ir::Stmt with_sound_vulkan_arithmetic(const ir::Stmt &stmt) {
    return mutated(Respeller(), stmt);
}

} // namespace boundsmith
