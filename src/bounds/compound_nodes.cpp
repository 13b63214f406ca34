#include "src/bounds/compound_nodes.h"

#include "rules/operators.h"
#include "src/bounds/leaves.h"
#include "src/ir/operation.h"
#include "src/ir/unknown.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

template <std::same_as<Deduced>... Operands>
Deduced apply(const Operator &op, Type result, const Operands &...operands) {
    const Signature signature(result, {operands->type...});
    return op.accepts(signature) ? Deduced::by(op, result, operands...) : unknown_interval(result);
}

CompoundBound by(const Operator &op, Deduced interval) {
    return {std::move(interval), op.definition.name};
}

Deduced any_of(std::span<const Deduced> operands) {
    Deduced all = operands.front();
    for (const Deduced &operand : operands.subspan(1)) {
        all = apply(ops::shuffle, all->type, all, operand);
    }
    return all;
}

// An index that names no value gives the last. Halide's simplifier takes no index to name a value past the
// limit of its type, while compiled code wraps the position, so both are allowed for.
Deduced mux(const Deduced &index, std::span<const Deduced> values) {
    Deduced rest = values.back();
    for (size_t i = values.size() - 1; i-- > 0;) {
        const Num position = index->type.is_opaque() ? Num(i) : ops::mux_position(index->type, i);
        const Deduced hit =
            apply(ops::eq, types::boolean, index, any_value_in(index->type, Range::of(position)));
        const Deduced picked = apply(ops::mux, rest->type, hit, values[i], rest);
        rest = (position == i).is_true() ? picked : apply(ops::shuffle, rest->type, picked, rest);
    }
    return rest;
}

Deduced concatenated(std::span<const Deduced> parts) {
    if (parts.size() == 1) {
        return parts.front();
    }
    const Deduced low = concatenated(parts.first(parts.size() / 2));
    return apply(ops::concat_bits, low->type.widened(), low, concatenated(parts.subspan(parts.size() / 2)));
}

CompoundBound bound_call(const ir::Call &call, std::span<const Deduced> operands) {
    const Type type = from_halide(call.type);
    if (passed_through(call) != nullptr) {
        return by(ops::pass_through, unchanged(ops::pass_through, operands.front()));
    }
    if (call.is_intrinsic(ir::Call::mux) && !type.is_opaque()) {
        return by(ops::mux, mux(operands.front(), operands.subspan(1)));
    }
    if (call.is_intrinsic(ir::Call::scatter_gather)) {
        return by(ops::shuffle, any_of(operands));
    }
    if (call.is_intrinsic(ir::Call::concat_bits) && type.is_integer() &&
        operands.front()->type.kind == type.kind &&
        operands.front()->type.bits * operands.size() == type.bits && !operands.front()->type.is_bool()) {
        return by(ops::concat_bits, concatenated(operands));
    }
    return {unknown_interval(type), "unknown"};
}

std::vector<Expr> shuffled_vectors(const ir::Shuffle &shuffle) {
    std::vector<int> picked = shuffle.indices;
    std::sort(picked.begin(), picked.end());
    std::vector<Expr> used;
    int first_lane = 0;
    for (const Expr &vector : shuffle.vectors) {
        const auto next = std::lower_bound(picked.begin(), picked.end(), first_lane);
        first_lane += vector.type().lanes();
        if (next != picked.end() && *next < first_lane) {
            used.push_back(vector);
        }
    }
    return used;
}

} // namespace

// By doubling, so many terms take few steps. The order of the steps does not matter, as every term has
// the same bounds.
Deduced reduced(const Operator &step, const Deduced &term, int64_t count) {
    if (count == 1) {
        return term;
    }
    const Deduced half = reduced(step, term, count / 2);
    const Deduced even = apply(step, term->type, half, half);
    return count % 2 == 0 ? even : apply(step, term->type, even, term);
}

Deduced unchanged(const Operator &identity, const Deduced &operand) {
    return operand->type.is_opaque() ? operand : apply(identity, operand->type, operand);
}

std::vector<Expr> children_that_matter(const Expr &node) {
    if (const auto *shuffle = node.as<ir::Shuffle>()) {
        return shuffled_vectors(*shuffle);
    }
    if (const auto *call = node.as<ir::Call>()) {
        if (const Expr *value = passed_through(*call)) {
            return {*value};
        }
        // Nothing is known of its value, whatever its arguments are.
        if (call->call_type == ir::Call::Extern || call->call_type == ir::Call::ExternCPlusPlus) {
            return {};
        }
    }
    return children_of(node);
}

CompoundBound bound_compound(const Expr &node, std::span<const Deduced> operands) {
    const Type type = from_halide(node.type());
    if (const auto *call = node.as<ir::Call>()) {
        return bound_call(*call, operands);
    }
    if (node.as<ir::Broadcast>() != nullptr) {
        return by(ops::broadcast, unchanged(ops::broadcast, operands.front()));
    }
    if (node.as<ir::Shuffle>() != nullptr && !operands.empty()) {
        return by(ops::shuffle, any_of(operands));
    }
    if (const auto *ramp = node.as<ir::Ramp>()) {
        const Deduced lane = apply(ops::cast, type, any_value_in(types::int32, {0, ramp->lanes - 1}));
        return by(ops::ramp, apply(ops::ramp, type, operands[0], operands[1], lane));
    }
    if (const auto *reduce = node.as<ir::VectorReduce>()) {
        const Operator &step = ops::reduction_step(reduce->op);
        return by(step, reduced(step, operands.front(), reduce->value.type().lanes() / node.type().lanes()));
    }
    return {unknown_interval(type), "unknown"};
}

bool may_be_copied(const Expr &node) {
    if (node.type().is_handle() || !is_known(node)) {
        return false;
    }
    if (const auto *load = node.as<ir::Load>()) {
        return ir::is_const_one(load->predicate);
    }
    if (const auto *reinterpret = node.as<ir::Reinterpret>()) {
        return reinterpret->value.type().lanes() == node.type().lanes();
    }
    const auto *call = node.as<ir::Call>();
    if (call == nullptr) {
        return node.as<ir::Ramp>() == nullptr && node.as<ir::Broadcast>() == nullptr &&
               node.as<ir::Shuffle>() == nullptr && node.as<ir::VectorReduce>() == nullptr;
    }
    if (call->call_type != ir::Call::PureIntrinsic) {
        return call->is_pure();
    }
    // An intrinsic that is not known to work lane by lane cannot be made scalar.
    const bool is_lane_wise = call->is_intrinsic(ir::Call::mux) || node.type().is_scalar();
    const auto is_scalar = [&](const Expr &argument) {
        return argument.type().lanes() == node.type().lanes();
    };
    return is_lane_wise && std::all_of(call->args.begin(), call->args.end(), is_scalar) &&
           passed_through(*call) == nullptr &&
           !call->is_intrinsic(
               {ir::Call::div_round_to_zero, ir::Call::mod_round_to_zero, ir::Call::promise_clamped,
                ir::Call::scatter_gather, ir::Call::signed_integer_overflow, ir::Call::undef,
                ir::Call::unreachable});
}

} // namespace boundsmith
