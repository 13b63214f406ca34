// The bounds of one operator on its operands: which rule applies, and what its result rests on.
#include "rules/func_values.h"
#include "rules/idioms.h"
#include "rules/operators.h"
#include "src/bounds/doubts.h"
#include "src/bounds/leaves.h"
#include "src/bounds/lowered_forms.h"
#include "src/bounds/walker.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

bool has_rule(const IntervalRule &rule, const Signature &signature) {
    return std::find(rule.signatures.begin(), rule.signatures.end(), signature) != rule.signatures.end();
}

bool chooses(const Expr &node) {
    return node.as<ir::Select>() != nullptr ||
           ir::Call::as_intrinsic(node, {ir::Call::if_then_else}) != nullptr;
}

// A region gains from a modulo that closes in only if the index is that modulo, moved, scaled or clamped.
bool passes_periods_on(const Operator &op) {
    return &op == &ops::add || &op == &ops::sub || &op == &ops::mul || &op == &ops::div || &op == &ops::min ||
           &op == &ops::max || &op == &ops::cast || op.definition.name == "promise_clamped";
}

// Its bounds repeat those of the dividend, so a chain of them must start afresh.
bool may_follow_period(const Bounded &dividend, const Interval &divisor) {
    constexpr size_t largest_repeated = 64;
    const auto is_small = [](const Bound &bound) {
        return !bound.node.defined() || is_no_larger_than(bound.node, largest_repeated);
    };
    return divisor.type == types::int32 &&
           Range{shortest_period_followed, longest_period_followed}.contains(divisor.range).is_true() &&
           is_small(dividend.interval->lo) && is_small(dividend.interval->hi);
}

// abs is unsigned, and an index casts it back. Only that of the least value would wrap there.
bool is_magnitude_of_coordinates(const Bounded &operand, const Signature &cast) {
    const Bound &most = operand.interval->hi;
    return (operand.sources & sources::magnitude) != 0 && has_rule(idiom::saturated_magnitude, cast) &&
           (most.is_symbolic() && operand.interval->range.hi >= limits(cast.result).hi + 1).is_true();
}

// No rule says anything of a comparison with an infinity or a NaN.
bool compares_beyond_the_reals(const Operation &operation, std::span<const Bounded> operands) {
    return operation.signature.result.is_bool() && operation.signature[0].is_float() &&
           ((operands.front().sources | operands.back().sources) & sources::not_finite) != 0;
}

Deduced as_written_or_unknown(const Expr &node, std::span<const Bounded> operands, bool varies) {
    const Type type = from_halide(node.type());
    return varies ? unknown_interval(type)
                  : point_interval(with_children(node, points_of(operands), 1), anything(type));
}

// Any other point was deduced, and the program may compute it by another route or on a false promise.
bool is_as_written(const Bounded &operand) {
    return is_point(operand) && (operand.invariant || (operand.sources & sources::func_arguments) != 0);
}

Deduced::Operands intervals_of(std::span<const Bounded> operands) {
    Deduced::Operands intervals;
    for (const Bounded &operand : operands) {
        intervals.push_back(operand.interval);
    }
    return intervals;
}

} // namespace

// A value that is its own bound needs no hope, but nothing else may be believed of it.
Bounded
Walker::with_doubts(const Operation &operation, std::span<const Bounded> operands, Bounded result) const {
    const bool is_exact = options_.firm && converts_exactly(operation, operands.front());
    const Sources doubts = is_exact ? 0 : doubts_of(operation, operands, *result.interval);
    const bool is_hoped = ((doubts | result.sources) & sources::hope) != 0;
    const Type type = result.interval->type;
    if (std::all_of(operands.begin(), operands.end(), is_point) && is_point(result) &&
        result.interval->lo.is_symbolic().is_true()) {
        result.interval =
            is_hoped ? point_interval(result.interval->lo.node, anything(type)) : result.interval;
        if (std::all_of(operands.begin(), operands.end(), is_as_written)) {
            result.sources = (result.sources | doubts) & ~sources::hope;
            return result;
        }
    }
    const auto is_constant = [](const Bounded &operand) {
        return operand.invariant && operand.interval->lo.is_constant().is_true();
    };
    if (is_hoped && std::all_of(operands.begin(), operands.end(), is_constant)) {
        return result;
    }
    result.interval = is_hoped && options_.firm ? unknown_interval(type) : result.interval;
    result.sources |= doubts;
    return result;
}

// `is_decided` if the first operand does not vary.
Bounded Walker::visit_operand(
    const Expr &node, const Operation &operation, size_t index, bool is_decided, Place place) {
    const Expr &expr = operation.operand(index);
    const auto narrowed_arm = [&] {
        Guard guard{operation.operand(0), index == 1, place};
        return visit(expr, under(guard));
    };
    const bool narrows =
        index > 0 && chooses(node) && node.type().is_scalar() && !is_decided && credit_ > 0 &&
        (!options_.is_for_solving || arms_left_when_solving_-- > 0);
    Bounded operand = narrows ? narrowed_arm() : visit(expr, place);
    if ((operand.sources & sources::users_word) != 0 && !passes_word_on(operation)) {
        const Type type = operand.interval->type;
        if (is_as_written(operand) && operand.interval->lo.is_symbolic().is_true()) {
            operand.interval = point_interval(operand.interval->lo.node, anything(type));
        } else {
            operand.interval = options_.firm ? unknown_interval(type) : operand.interval;
            operand.sources |= options_.firm ? 0 : sources::hope;
        }
    }
    // A float clamp holds exactly, but what is known of the value beneath it does not.
    if (options_.firm && (operand.sources & sources::rounded) != 0 && only_picks(*operation.op) &&
        !is_point(operand)) {
        operand.interval = unknown_interval(operand.interval->type);
        operand.sources &= ~sources::rounded;
    }
    // The clamp pass promises only of a read that is valid.
    if (const auto *read = expr.as<ir::Call>();
        read != nullptr && index == 0 && read->call_type == ir::Call::Halide &&
        operation.op->definition.name == "promise_clamped") {
        operand.sources &= ~sources::not_finite | doubts_noted(func_bounds_, *read);
    }
    return operand;
}

// For operands that vary.
std::optional<Walker::Step> Walker::by_idiom(
    const Expr &node, const Operation &operation, std::span<const Bounded> operands, Place place) {
    const Operator *op = operation.op;
    const auto by = [&](const IntervalRule &rule, Sources adds = 0) {
        return Step{rule.name, Deduced::by(rule, operation.signature, intervals_of(operands)), adds};
    };
    if (op == &ops::cast && options_.casts_fit && has_rule(idiom::cast_that_fits, operation.signature)) {
        return by(idiom::cast_that_fits);
    }
    if (op == &ops::cast && is_magnitude_of_coordinates(operands[0], operation.signature)) {
        const ir::Call *abs = ir::Call::as_intrinsic(operation.operand(0), {ir::Call::abs});
        if (abs == nullptr || operation.signature.result != types::int32 ||
            (operands[0].sources & sources::extreme) != 0 || credit_ <= 0) {
            return by(idiom::saturated_magnitude, sources::hope);
        }
        const ir::ScopedValue<bool> repeating(repeating_, true);
        const Deduced inner = visit(abs->args[0], place).interval;
        return Step{
            idiom::signed_abs.name, Deduced::by(idiom::signed_abs, types::int32, inner), sources::hope};
    }
    if (op == &ops::mod && place.follows_periods && may_follow_period(operands[0], *operands[1].interval)) {
        return by(idiom::modulo_in_one_period);
    }
    std::optional<Deduced> remainder = op == &ops::sub ? as_remainder(node, place) : std::nullopt;
    return remainder ? std::optional(Step{idiom::remainder.name, std::move(*remainder)}) : std::nullopt;
}

Walker::Step Walker::by_own_rule(
    const Expr &node, const Operation &operation, std::span<const Bounded> operands, Place place) {
    const Operator::Definition &own = operation.op->definition;
    if (compares_beyond_the_reals(operation, operands)) {
        const bool varies = !std::all_of(operands.begin(), operands.end(), is_point);
        return {"as_written", as_written_or_unknown(node, operands, varies), 0, true};
    }
    Step step{own.name, Deduced::by(*operation.op, operation.signature, intervals_of(operands))};
    const Expr lowered = is_in_a_lowering_ ? Expr() : lowered_for_its_bounds(node, operands, step.interval);
    if (lowered.defined()) {
        const ir::ScopedValue<bool> once(is_in_a_lowering_, true);
        const ir::ScopedValue<bool> repeating(repeating_, true);
        const Bounded compiled = visit(lowered, place);
        step.interval = step.interval.within(compiled.interval, nullptr);
        step.sources = compiled.sources;
    } else if (operation.op == &ops::mod && options_.is_for_solving &&
               (operands[0].sources & sources::likely) != 0) {
        // Loop partitioning solves a condition for a tile's start, which it cannot do through a modulo.
        step.interval = Deduced::by(values::fall_back, step.interval->type, step.interval);
    } else if (own.hoistable) {
        // A promise that pins a value down may have had its two limits rewritten apart.
        step.interval = step.interval.unified();
    } else {
        step.may_stand = true;
    }
    return step;
}

Bounded Walker::visit_operation(const Expr &node, const Operation &operation, Place place) {
    const Operator *op = operation.op;
    std::array<Bounded, Operator::max_operands> all_operands;
    const std::span operands(all_operands.data(), operation.signature.arity());
    const Place inside{place.scope, place.guard, place.follows_periods && passes_periods_on(*op)};
    for (size_t i = 0; i < operands.size(); i++) {
        operands[i] = visit_operand(node, operation, i, i > 0 && is_point(operands[0]), inside);
    }
    const bool varies = !std::all_of(operands.begin(), operands.end(), is_point);
    std::optional<Step> idiom = varies ? by_idiom(node, operation, operands, place) : std::nullopt;
    Step step = idiom ? std::move(*idiom) : by_own_rule(node, operation, operands, place);
    step.sources |= op == &ops::mod ? sources::modulo : 0;
    step.sources |= op == &ops::abs || op == &ops::absd ? sources::magnitude : 0;
    Bounded result{std::move(step.interval), step.may_stand, Bounded::no_binding, step.sources};
    return finish(node, step.rule, with_doubts(operation, operands, std::move(result)), operands);
}

} // namespace boundsmith
