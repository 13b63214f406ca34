#include "src/ranges/constant_ranges.h"

#include "rules/ideal.h"
#include "rules/overflow.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// A rule leaves an end open where it has cut off what would overflow.
Range unless_cut(const Range &range, Type type) {
    return range.lo.open() || range.hi.open() ? limits(type) : range;
}

// Where a result is seen to fit a type, Halide's lossless_cast does these operations in that type. So a range
// for one of them must also mean that it does not wrap.
bool may_wrap_unseen(std::string_view op, std::span<const Range> operands, Type type) {
    std::optional<Range> ideal;
    if (op == "add" || op == "widen_right_add") {
        ideal = sum(operands[0], operands[1]);
    } else if (op == "sub" || op == "widen_right_sub") {
        ideal = difference(operands[0], operands[1]);
    } else if (op == "mul" || op == "widen_right_mul") {
        ideal = product(operands[0], operands[1]);
    } else if (op.starts_with("shift_") || op.starts_with("widening_shift_")) {
        const Num farthest = op.ends_with("left") ? operands[1].hi : -operands[1].lo;
        ideal = product(operands[0], Range::of(pow2(clamp(farthest, 0, type.bits))));
    }
    return ideal && !fits(type, *ideal).is_true();
}

} // namespace

ConstantInterval as_constant_interval(const Range &range) {
    const auto is_known = [](const Num &end) { return !end.open() && end.integer().signed_width() <= 64; };
    ConstantInterval interval;
    interval.min_defined = is_known(range.lo);
    interval.max_defined = is_known(range.hi);
    interval.min = interval.min_defined ? static_cast<int64_t>(range.lo.integer().low_bits()) : 0;
    interval.max = interval.max_defined ? static_cast<int64_t>(range.hi.integer().low_bits()) : 0;
    return interval;
}

Range as_range(const ConstantInterval &interval, const Range &whole) {
    const Range given{
        interval.min_defined ? interval.min : whole.lo, interval.max_defined ? interval.max : whole.hi};
    return (given.lo <= given.hi).is_true() ? given.within(whole) : whole;
}

ConstantRanges::ConstantRanges(const Names &outer, Cache *cache, const ir::FuncValueBounds *funcs)
    : cache_(cache), funcs_(funcs) {
    names_.set_containing_scope(&outer);
}

ir::ScopedBinding<ConstantInterval> ConstantRanges::bind(const ir::Let &let) {
    return {names_, let.name, interval_of(let.value)};
}

ConstantInterval ConstantRanges::interval_of(const Expr &expr) {
    return from_halide(expr.type()).is_integer()
               ? as_constant_interval(of(expr))
               : ConstantInterval::bounds_of_type(expr.type());
}

Range ConstantRanges::of(const Expr &expr) {
    const Type type = from_halide(expr.type());
    if (const std::optional<Num> literal = literal_value(expr)) {
        return Range::of(*literal);
    }
    if (cache_ == nullptr) {
        return of_node(expr, type);
    }
    if (const auto known = cache_->find(expr); known != cache_->end()) {
        return as_range(known->second, limits(type));
    }
    const Range range = of_node(expr, type);
    cache_->emplace(expr, as_constant_interval(range));
    return range;
}

Range ConstantRanges::of_node(const Expr &expr, Type type) {
    switch (expr.node_type()) {
    case ir::IRNodeType::Variable: {
        const ConstantInterval *known = names_.find(expr.as<ir::Variable>()->name);
        return known == nullptr ? limits(type) : as_range(*known, limits(type));
    }
    case ir::IRNodeType::Let: {
        const auto named = bind(*expr.as<ir::Let>());
        return of(expr.as<ir::Let>()->body);
    }
    case ir::IRNodeType::Broadcast:
        return of(expr.as<ir::Broadcast>()->value);
    case ir::IRNodeType::Shuffle: {
        const std::vector<Expr> &vectors = expr.as<ir::Shuffle>()->vectors;
        Range all = of(vectors.front());
        for (const Expr &vector : std::span(vectors).subspan(1)) {
            all = hull(all, of(vector));
        }
        return all;
    }
    case ir::IRNodeType::VectorReduce:
        return of_reduction(*expr.as<ir::VectorReduce>(), type);
    default: {
        const auto *call = expr.as<ir::Call>();
        return type.is_bool() ? limits(type)
               : call != nullptr && call->call_type == ir::Call::Halide
                   ? of_read(*call, type)
                   : of_operation(expr, type);
    }
    }
}

// The names in a Func's bounds are not those of the expression that reads it.
Range ConstantRanges::of_read(const ir::Call &read, Type type) {
    Range range = limits(type);
    if (funcs_ == nullptr || !funcs_->contains({read.name, read.value_index})) {
        return range;
    }
    const ir::Interval &bounds = funcs_->at({read.name, read.value_index});
    range.lo = bounds.has_lower_bound() ? max(range.lo, ConstantRanges().of(bounds.min).lo) : range.lo;
    range.hi = bounds.has_upper_bound() ? min(range.hi, ConstantRanges().of(bounds.max).hi) : range.hi;
    return range;
}

// A saturating sum can stop short, but never passes the limit that the whole sum has.
Range ConstantRanges::of_reduction(const ir::VectorReduce &reduce, Type type) {
    using Kind = ir::VectorReduce::Operator;
    if (reduce.op == Kind::Min || reduce.op == Kind::Max) {
        return of(reduce.value);
    }
    if (reduce.op != Kind::Add && reduce.op != Kind::SaturatingAdd) {
        return limits(type);
    }
    const Range total =
        product(of(reduce.value), Range::of(reduce.value.type().lanes() / reduce.type.lanes()));
    return reduce.op == Kind::Add && !fits(type, total).is_true()
               ? limits(type)
               : unless_cut(saturate(type, total), type);
}

Range ConstantRanges::of_operation(const Expr &expr, Type type) {
    const std::optional<Operation> operation = as_operation(expr);
    if (!operation || !std::ranges::all_of(operation->signature.operands(), &Type::is_integer)) {
        return limits(type);
    }
    if (ir::Call::as_intrinsic(expr, {ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped}) !=
        nullptr) {
        return of(operation->operand(0));
    }
    std::array<Range, Operator::max_operands> operands;
    const size_t arity = operation->signature.arity();
    for (size_t i = 0; i < arity; i++) {
        operands.at(i) = of(operation->operand(i));
    }
    if (may_wrap_unseen(operation->op->definition.name, operands, type)) {
        return limits(type);
    }
    return unless_cut(operation->op->range.call(operation->signature, {operands.data(), arity}), type);
}

} // namespace boundsmith
