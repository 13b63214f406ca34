#include "verifier/eval/evaluator.h"

#include "rules/operators.h"
#include "src/ir/operation.h"
#include "src/ir/text.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

[[noreturn]] void has_no_meaning(const Expr &expr) {
    constexpr size_t shown = 60;
    const std::string whole = to_string(expr);
    throw HasNoMeaning(
        (whole.size() > shown ? whole.substr(0, shown) + "..." : whole) + " has no stated meaning");
}

// A scalar stands for all lanes.
const Num &lane_of(const Value &value, size_t lane) {
    return value.lanes.at(value.lanes.size() == 1 ? 0 : lane);
}

Value repeated(const Value &value, int times) {
    Value all{{}, value.defined};
    for (int i = 0; i < times; i++) {
        all.lanes.insert(all.lanes.end(), value.lanes.begin(), value.lanes.end());
    }
    return all;
}

Signature checked(const Operator &op, const Signature &signature, const Expr &expr) {
    if (!op.accepts(signature)) {
        has_no_meaning(expr);
    }
    return signature;
}

} // namespace

Meaning Evaluator::apply(const Rule &rule, const Signature &signature, std::span<const Num> operands) {
    Meaning meaning = rule.meaning(signature, operands);
    if (const std::optional<Range> allowed = std::exchange(meaning.latitude, std::nullopt)) {
        if (latitude_ == Latitude::any) {
            const Num choice =
                graph_->unspecified(rule.name + signature.name(), meaning.value.sort(), operands);
            meaning.value = clamp(choice, allowed->lo, allowed->hi);
        } else if (latitude_ != Latitude::typical) {
            meaning.value = latitude_ == Latitude::lowest ? allowed->lo : allowed->hi;
        }
    }
    if (signature.result.is_float() && !signature.result.is_ideal()) {
        const Range finite = limits(signature.result);
        // Not contains(), which a NaN would pass.
        const Num &value = meaning.value;
        const Cond is_number = value == value; // NOLINT(misc-redundant-expression)
        finite_ = finite_ && implies(meaning.defined, is_number && finite.contains(value));
    }
    return meaning;
}

Value Evaluator::evaluate(const Expr &expr) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        const auto found = variables_.find(variable->name);
        if (found == variables_.end()) {
            has_no_meaning(expr);
        }
        return found->second;
    }
    if (const auto found = known_.find(expr); found != known_.end()) {
        return found->second;
    }
    return known_.emplace(expr, compute(expr)).first->second;
}

Value Evaluator::lane_by_lane(
    const Rule &rule, const Signature &signature, const std::vector<Value> &operands) {
    Value result;
    size_t lanes = 1;
    for (const Value &operand : operands) {
        result.defined = result.defined && operand.defined;
        lanes = std::max(lanes, operand.lanes.size());
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        std::vector<Num> values;
        values.reserve(operands.size());
        for (const Value &operand : operands) {
            // In a query even constants stay terms, since computing a float from them here would round it.
            const Num &value = lane_of(operand, lane);
            const bool as_term = graph_ != nullptr && signature.result.is_float();
            values.push_back(as_term ? Num::from_term(value.term(), value.is_real()) : value);
        }
        const Meaning meaning = apply(rule, signature, values);
        // A known result that is undefined could be anything, and must not grow any further.
        result.lanes.push_back(meaning.defined.is_false() ? limits(signature.result).hi : meaning.value);
        result.defined = result.defined && meaning.defined;
    }
    return result;
}

Value Evaluator::concatenate(const std::vector<Expr> &parts) {
    Value all;
    for (const Expr &part : parts) {
        const Value value = evaluate(part);
        all.lanes.insert(all.lanes.end(), value.lanes.begin(), value.lanes.end());
        all.defined = all.defined && value.defined;
    }
    return all;
}

Value Evaluator::compute(const Expr &expr) {
    if (const std::optional<Num> literal = literal_value(expr)) {
        // Among finite values, an infinity does what the type's limit does.
        const Range finite = limits(from_halide(expr.type()));
        finite_ = finite_ && *literal == *literal; // NOLINT(misc-redundant-expression)
        return {{finite_.is_false() ? finite.hi : clamp(*literal, finite.lo, finite.hi)}};
    }
    if (const std::optional<Operation> operation = as_operation(expr)) {
        std::vector<Value> operands;
        for (size_t i = 0; i < operation->signature.arity(); i++) {
            const Expr &operand = operation->operand(i);
            operands.push_back(evaluate(operand));
        }
        if (ir::Call::as_intrinsic(expr, {ir::Call::if_then_else}) != nullptr &&
            operands[0].lanes.size() == 1) {
            const Cond taken = operands[0].lanes[0] == 1;
            operands[1].defined = implies(taken, operands[1].defined);
            operands[2].defined = implies(!taken, operands[2].defined);
        }
        return lane_by_lane(operation->op->range, operation->signature, operands);
    }
    if (const auto *call = expr.as<ir::Call>()) {
        return compute_call(*call);
    }
    if (const auto *let = expr.as<ir::Let>()) {
        return compute_let(*let);
    }
    if (const auto *ramp = expr.as<ir::Ramp>()) {
        return compute_ramp(*ramp);
    }
    if (const auto *reduce = expr.as<ir::VectorReduce>()) {
        return compute_reduction(*reduce);
    }
    if (const auto *broadcast = expr.as<ir::Broadcast>()) {
        return repeated(evaluate(broadcast->value), broadcast->lanes);
    }
    if (const auto *shuffle = expr.as<ir::Shuffle>()) {
        const Value all = concatenate(shuffle->vectors);
        Value picked{{}, all.defined};
        for (const int index : shuffle->indices) {
            picked.lanes.push_back(all.lanes.at(static_cast<size_t>(index)));
        }
        return picked;
    }
    has_no_meaning(expr);
}

Value Evaluator::compute_call(const ir::Call &call) {
    const Type type = from_halide(call.type);
    if (const Expr *value = passed_through(call)) {
        return evaluate(*value);
    }
    if (call.is_intrinsic(ir::Call::signed_integer_overflow) && !type.is_opaque()) {
        return {{0}, false};
    }
    if (call.is_intrinsic(ir::Call::mux)) {
        const Value index = evaluate(call.args.at(0));
        const Signature step = checked(ops::mux, {type, {types::boolean, type, type}}, &call);
        Value result = evaluate(call.args.back());
        for (size_t i = call.args.size() - 1; i-- > 1;) {
            Value hit{{}, index.defined};
            const Type index_type = from_halide(call.args[0].type());
            for (const Num &lane : index.lanes) {
                hit.lanes.push_back(as_number(lane == ops::mux_position(index_type, i - 1)));
            }
            result = lane_by_lane(ops::mux.range, step, {hit, evaluate(call.args[i]), result});
        }
        return result;
    }
    if (call.is_intrinsic(ir::Call::concat_bits) && call.args.size() > 2) {
        const auto middle = call.args.begin() + static_cast<ptrdiff_t>(call.args.size() / 2);
        const Expr low = Halide::concat_bits({call.args.begin(), middle});
        return evaluate(Halide::concat_bits({low, Halide::concat_bits({middle, call.args.end()})}));
    }
    has_no_meaning(&call);
}

Value Evaluator::compute_let(const ir::Let &let) {
    const Value value = evaluate(let.value);
    const auto outer = variables_.extract(let.name);
    variables_[let.name] = {value.lanes};
    // What is known of a node may not hold under the new binding.
    auto known_outside = std::exchange(known_, {});
    Value result = evaluate(let.body);
    known_ = std::move(known_outside);
    variables_.erase(let.name);
    if (outer) {
        variables_[let.name] = outer.mapped();
    }
    result.defined = result.defined && value.defined;
    return result;
}

Value Evaluator::compute_ramp(const ir::Ramp &ramp) {
    const Type type = from_halide(ramp.type);
    const Signature signature = checked(ops::ramp, {type, {type, type, type}}, &ramp);
    const Value base = evaluate(ramp.base);
    const Value stride = evaluate(ramp.stride);
    Value all;
    for (int lane = 0; lane < ramp.lanes; lane++) {
        const Num number = type.is_float() ? to_real(lane) : wrapped(type, lane);
        const Value part = lane_by_lane(ops::ramp.range, signature, {base, stride, {{number}}});
        all.lanes.insert(all.lanes.end(), part.lanes.begin(), part.lanes.end());
        all.defined = all.defined && part.defined;
    }
    return all;
}

Value Evaluator::compute_reduction(const ir::VectorReduce &reduce) {
    const Type type = from_halide(reduce.type);
    const Operator &step = ops::reduction_step(reduce.op);
    const Signature signature = checked(step, {type, {type, type}}, &reduce);
    const Value input = evaluate(reduce.value);
    const size_t group = input.lanes.size() / static_cast<size_t>(reduce.type.lanes());
    Value all{{}, input.defined};
    for (size_t first = 0; first < input.lanes.size(); first += group) {
        Value total{{input.lanes[first]}};
        for (size_t i = first + 1; i < first + group; i++) {
            total = lane_by_lane(step.range, signature, {total, {{input.lanes[i]}}});
        }
        all.lanes.push_back(total.lanes[0]);
        all.defined = all.defined && total.defined;
    }
    return all;
}

} // namespace boundsmith
