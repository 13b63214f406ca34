#include "src/engine/walker.h"

#include "rules/boxes.h"
#include "rules/func_values.h"
#include "rules/idioms.h"
#include "rules/operators.h"
#include "src/engine/compound_nodes.h"
#include "src/engine/doubts.h"
#include "src/engine/leaves.h"
#include "src/engine/lowered_forms.h"
#include "src/engine/plain_range.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

int missing_ends(const Bounded &bounded) {
    return (bounded.interval->lo.present.is_true() ? 0 : 1) +
           (bounded.interval->hi.present.is_true() ? 0 : 1);
}

bool has_rule(const IntervalRule &rule, const Signature &signature) {
    return std::find(rule.signatures.begin(), rule.signatures.end(), signature) != rule.signatures.end();
}

bool chooses(const Expr &node) {
    return node.as<ir::Select>() != nullptr ||
           ir::Call::as_intrinsic(node, {ir::Call::if_then_else}) != nullptr;
}

bool reads_memory(const Expr &node) {
    const auto *call = node.as<ir::Call>();
    return node.as<ir::Load>() != nullptr || (call != nullptr && call->call_type == ir::Call::Image);
}

// A region gains from a modulo that closes in only if the index is that modulo, moved, scaled or clamped.
bool passes_periods_on(const Operator &op) {
    return &op == &ops::add || &op == &ops::sub || &op == &ops::mul || &op == &ops::div || &op == &ops::min ||
           &op == &ops::max || &op == &ops::cast || op.definition.name == "promise_clamped";
}

// Its ends repeat those of the dividend, so a chain of them must start afresh.
bool may_follow_period(const Bounded &dividend, const Interval &divisor) {
    constexpr size_t largest_repeated = 64;
    const auto is_small = [](const End &end) {
        return !end.node.defined() || is_no_larger_than(end.node, largest_repeated);
    };
    return divisor.type == types::int32 &&
           Range{shortest_period_followed, longest_period_followed}.contains(divisor.range).is_true() &&
           is_small(dividend.interval->lo) && is_small(dividend.interval->hi);
}

// abs is unsigned, and an index casts it back. Only that of the least value would wrap there.
bool is_magnitude_of_coordinates(const Bounded &operand, const Signature &cast) {
    const End &most = operand.interval->hi;
    return (operand.sources & sources::magnitude) != 0 && has_rule(idiom::saturated_magnitude, cast) &&
           (most.is_symbolic() && operand.interval->range.hi >= limits(cast.result).hi + 1).is_true();
}

// No rule says anything of a comparison with an infinity or a NaN.
bool compares_beyond_the_reals(const Operation &operation, std::span<const Bounded> operands) {
    return operation.signature.result.is_bool() && operation.signature[0].is_float() &&
           ((operands.front().sources | operands.back().sources) & sources::not_finite) != 0;
}

std::vector<Expr> points_of(std::span<const Bounded> operands) {
    std::vector<Expr> points;
    points.reserve(operands.size());
    for (const Bounded &operand : operands) {
        points.push_back(operand.interval->lo.expr());
    }
    return points;
}

Deduced as_written_or_unknown(const Expr &node, std::span<const Bounded> operands, bool varies) {
    const Type type = from_halide(node.type());
    return varies ? unknown_interval(type)
                  : point_interval(with_children(node, points_of(operands), 1), anything(type));
}

} // namespace

Bounded Walker::bound(const Expr &expr, Place place) {
    const ir::ScopedValue<int64_t> credit(credit_, opening_credit);
    const ir::ScopedValue<bool> first_time(repeating_, false);
    return visit(expr, place);
}

void Walker::bind(std::string_view name, Bounded value, Place &place) {
    environment_.bind(name, place).known = std::make_unique<Binding::Known>(Binding::Known{std::move(value)});
}

void Walker::suppose(const std::string &func, int element, const Bounded &bounds) {
    func_values_.insert_or_assign(
        {func, element}, Bounded{.interval = bounds.interval, .sources = bounds.sources & sources::doubts});
}

Place Walker::under(Guard &guard) {
    constexpr size_t deepest = 48;
    return {guard.outside.scope, guard.depth > deepest ? guard.outside.guard : &guard,
            guard.outside.follows_periods};
}

Bounded Walker::visit(const Expr &node, Place place) {
    credit_ += repeating_ ? -1 : credit_per_node;
    if (const auto *named = node.as<ir::Variable>()) {
        return variable(*named, place);
    }
    if (is_literal(node)) {
        Bounded literal{literal_interval(node), true};
        literal.sources = doubts_of_leaf(*literal.interval);
        return literal;
    }
    Sources from = 0;
    const auto if_free = [&](const Expr &leaf) {
        const auto *named = leaf.as<ir::Variable>();
        const bool is_free = named != nullptr && shared_.resolve(*named, place.scope) == nullptr;
        from |= is_free && is_scalar_param(*named) ? sources::extreme : 0;
        return is_free ? std::optional(declared_range(*named)) : std::nullopt;
    };
    const bool may_skip_steps = !options_.constant_mode && !options_.listener;
    if (const std::optional<Range> range = may_skip_steps ? plain_range(node, if_free) : std::nullopt) {
        return {
            range->is_single().is_true() ? any_value_in(types::int32, *range) : point_interval(node, *range),
            true, Bounded::no_binding, from};
    }
    return stack_.descend([&] {
        return node.is_sole_reference() ? visit_limited(node, place) : visit_shared(node, place);
    });
}

Bounded Walker::visit_shared(const Expr &node, Place place) {
    const bool is_repeat = shared_.has_met(node);
    if (is_repeat && credit_ <= 0) {
        place = {place.scope};
    }
    const uint64_t conditions = conditions_at(place);
    if (const Bounded *earlier = shared_.recall(node, place.scope, conditions)) {
        return *earlier;
    }
    const ir::ScopedValue<bool> repeating(repeating_, repeating_ || (is_repeat && conditions != 0));
    return shared_.remember(node, place.scope, conditions, [&] { return visit_limited(node, place); });
}

Bounded Walker::visit_compound(const Expr &node, Place place) {
    if (node.as<ir::Let>() != nullptr) {
        return visit_let(node, place);
    }
    if (const auto *call = node.as<ir::Call>(); call != nullptr && call->call_type == ir::Call::Halide) {
        return finish(node, "func_value", visit_func(*call, place), {});
    }
    const std::optional<Operation> operation = as_operation(node);
    return operation ? visit_operation(node, *operation, place) : visit_other(node, place);
}

Bounded Walker::finish(const Expr &node, std::string_view rule, Bounded result,
                       std::span<const Bounded> children) const {
    const int missing = missing_ends(result);
    for (const Bounded &child : children) {
        result.invariant &= child.invariant;
        result.outermost = std::min(result.outermost, child.outermost);
        result.sources |= child.sources;
        if (missing > 0 && result.lost_at == nullptr && missing_ends(child) >= missing) {
            result.lost_at = child.lost_at;
        }
    }
    result.lost_at = missing > 0 && result.lost_at == nullptr ? node.get() : result.lost_at;
    const Interval &interval = *result.interval;
    constexpr Sources about_bounds = sources::hope | sources::users_word;
    if ((result.sources & about_bounds) != 0 && says_nothing(interval)) {
        result.sources &= ~about_bounds;
    }
    if (!interval.type.is_float()) {
        result.sources &= ~(sources::not_finite | sources::rounded);
    }
    result.invariant &= node.type().is_scalar() && is_point(result);
    if (result.invariant && result.outermost == Bounded::no_binding && interval.lo.is_symbolic().is_true()) {
        result.interval.spell_as(node);
    }
    if (options_.listener && !repeating_) {
        options_.listener(node, rule, interval);
    }
    return result;
}

Bounded Walker::visit_let(const Expr &node, Place place) {
    const Environment::Frame frame(environment_);
    const Expr *body = &node;
    for (const auto *let = node.as<ir::Let>(); let != nullptr; let = body->as<ir::Let>()) {
        environment_.bind(let->name, let->value, place);
        body = &let->body;
    }
    Bounded result = visit(*body, place);
    // The lets themselves may stand in a bound only if every one of them may. Callers check that a scoped
    // name is gone from a bound, and a let of that name would count. Nor may they where ends get
    // simplified, as the simplifier cannot bear a name that hides another.
    bool may_stand = options_.abbreviations == nullptr || !options_.abbreviations->simplifies();
    for (const Binding *let = place.scope; let != nullptr && let->position > frame.outer_size();
         let = let->place.scope) {
        may_stand = may_stand && let->known && let->known->base.invariant &&
                    !environment_.callers().contains(std::string(let->name));
        result.outermost =
            std::min(result.outermost, let->known ? let->known->base.outermost : Bounded::no_binding);
    }
    result.outermost = result.outermost > frame.outer_size() ? Bounded::no_binding : result.outermost;
    result.invariant &= may_stand;
    return finish(node, ops::let.definition.name, std::move(result), {});
}

// A value that is its own bound needs no hope, but nothing else may be believed of it.
Bounded
Walker::with_doubts(const Operation &operation, std::span<const Bounded> operands, Bounded result) const {
    const bool is_exact = options_.firm && converts_exactly(operation, operands.front());
    const Sources doubts = is_exact ? 0 : doubts_of(operation, operands, *result.interval);
    const bool is_hoped = ((doubts | result.sources) & sources::hope) != 0;
    const Type type = result.interval->type;
    const bool is_own_bound = std::all_of(operands.begin(), operands.end(), is_point);
    if (is_own_bound && is_point(result) && result.interval->lo.is_symbolic().is_true()) {
        result.interval =
            is_hoped ? point_interval(result.interval->lo.node, anything(type)) : result.interval;
        result.sources = (result.sources | doubts) & ~sources::hope;
        return result;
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

Bounded Walker::visit_operation(const Expr &node, const Operation &operation, Place place) {
    const Operator &op = *operation.op;
    const size_t arity = operation.signature.arity();
    std::array<Bounded, Signature::max_operands> all_children;
    Deduced::Operands operands;
    const std::span children(all_children.data(), arity);
    const Place inside{place.scope, place.guard, place.follows_periods && passes_periods_on(op)};
    for (size_t i = 0; i < arity; i++) {
        const Expr &operand = operation.operand(i);
        Bounded &child = children[i];
        const bool narrows =
            i > 0 && chooses(node) && node.type().is_scalar() && !is_point(children[0]) && credit_ > 0;
        if (narrows) {
            Guard guard{operation.operand(0), i == 1, inside};
            child = visit(operand, under(guard));
        } else {
            child = visit(operand, inside);
        }
        if ((child.sources & sources::users_word) != 0 && !is_point(child) && !passes_word_on(operation)) {
            child.interval = options_.firm ? unknown_interval(child.interval->type) : child.interval;
            child.sources |= options_.firm ? 0 : sources::hope;
        }
        // A float clamp holds exactly, but what is known of the value beneath it does not.
        if (options_.firm && (child.sources & sources::rounded) != 0 && only_picks(op) && !is_point(child)) {
            child.interval = unknown_interval(child.interval->type);
            child.sources &= ~sources::rounded;
        }
        // The clamp pass promises only of a read that is valid.
        if (const auto *read = operand.as<ir::Call>();
            read != nullptr && i == 0 && read->call_type == ir::Call::Halide &&
            op.definition.name == "promise_clamped") {
            child.sources &= ~sources::not_finite | doubts_noted(func_bounds_, *read);
        }
        operands.push_back(child.interval);
    }
    const bool varies = !std::all_of(children.begin(), children.end(), is_point);
    const auto by = [&](std::string_view rule, Deduced interval, bool may_stand = false, Sources kind = 0) {
        kind |= &op == &ops::mod ? sources::modulo
                : &op == &ops::abs || &op == &ops::absd
                    ? sources::magnitude
                    : 0;
        return finish(
            node, rule,
            with_doubts(operation, children, {std::move(interval), may_stand, Bounded::no_binding, kind}),
            children);
    };
    const auto by_idiom = [&](const IntervalRule &rule, Sources kind = 0) {
        return by(rule.name, Deduced::by(rule, operation.signature, operands), false, kind);
    };
    if (varies && &op == &ops::cast && options_.casts_fit &&
        has_rule(idiom::cast_that_fits, operation.signature)) {
        return by_idiom(idiom::cast_that_fits);
    }
    if (varies && &op == &ops::cast && is_magnitude_of_coordinates(children[0], operation.signature)) {
        return by_idiom(idiom::saturated_magnitude, sources::hope);
    }
    if (varies && &op == &ops::mod && place.follows_periods &&
        may_follow_period(children[0], *children[1].interval)) {
        return by_idiom(idiom::modulo_in_one_period);
    }
    if (std::optional<Deduced> remainder =
            varies && &op == &ops::sub ? as_remainder(node, place) : std::nullopt) {
        return by(idiom::remainder.name, std::move(*remainder));
    }
    if (compares_beyond_the_reals(operation, children)) {
        return by("as_written", as_written_or_unknown(node, children, varies), true);
    }
    Deduced interval = Deduced::by(op, operation.signature, operands);
    // Loop partitioning solves a condition for a tile's start, which it cannot do through a modulo.
    if (&op == &ops::mod && options_.is_for_solving && (children[0].sources & sources::likely) != 0) {
        return by(op.definition.name, Deduced::by(values::fall_back, interval->type, interval));
    }
    if (const Expr lowered = is_in_a_lowering_ ? Expr() : lowered_for_its_ends(node, children, interval);
        lowered.defined()) {
        const ir::ScopedValue<bool> once(is_in_a_lowering_, true);
        const ir::ScopedValue<bool> repeating(repeating_, true);
        const Bounded compiled = visit(lowered, place);
        return by(op.definition.name, interval.within(compiled.interval, nullptr), false, compiled.sources);
    }
    // A promise that pins a value down may have had its two limits rewritten apart.
    return op.definition.hoistable
               ? by(op.definition.name, interval.unified())
               : by(op.definition.name, std::move(interval), true);
}

Bounded Walker::visit_other(const Expr &node, Place place) {
    const auto *load = node.as<ir::Load>();
    const bool is_never_a_point =
        options_.constant_mode || (load != nullptr && load->index.as<ir::Ramp>() != nullptr);
    if (is_never_a_point && reads_memory(node) && !options_.listener) {
        const Type type = from_halide(node.type());
        return {.interval = unknown_interval(type),
                .sources = type.is_float() ? sources::not_finite : 0,
                .lost_at = node.get()};
    }
    std::vector<Bounded> children;
    std::vector<Deduced> operands;
    Sources from = 0;
    for (const Expr &child : children_that_matter(node)) {
        children.push_back(visit(child, place));
        operands.push_back(children.back().interval);
        from |= children.back().sources;
    }
    CompoundBound compound = bound_compound(node, operands);
    const bool is_unknown = compound.rule == "unknown";
    const bool is_changeable = ir::Call::as_intrinsic(node, {ir::Call::memoize_expr}) != nullptr;
    const Sources own =
        (is_unknown && compound.interval->type.is_float() ? sources::not_finite : 0) |
        (is_changeable ? sources::changeable : 0) |
        (ir::Call::as_intrinsic(node, {ir::Call::likely}) != nullptr ? sources::likely : 0);
    // A summary is evaluated wherever its Func is called, which is no fixed position.
    const bool may_stand =
        !options_.constant_mode && may_be_copied(node) &&
        !(reads_memory(node) && (from & sources::func_arguments) != 0);
    if (!may_stand || !std::all_of(children.begin(), children.end(), is_point) ||
        compound.interval->is_point().is_true()) {
        Bounded result{std::move(compound.interval), may_stand, Bounded::no_binding, own};
        result.lost_at = is_unknown ? node.get() : nullptr;
        // What is loaded owes nothing to the bounds of its index.
        for (Bounded &child : is_unknown ? std::span(children) : std::span<Bounded>()) {
            child.sources &= ~(sources::doubts | sources::extreme | sources::magnitude);
        }
        return finish(node, compound.rule, std::move(result), children);
    }
    Deduced point = point_interval(with_children(node, points_of(children), 1), compound.interval->range);
    if (reads_memory(node) && !point->type.is_opaque()) {
        point = point.adjusted(idiom::fixed_read);
    }
    const Sources leaf = own | doubts_of_leaf(*point) | (reads_memory(node) ? sources::changeable : 0);
    return finish(node, "as_written", {std::move(point), true, Bounded::no_binding, leaf}, children);
}

Bounded Walker::visit_func(const ir::Call &call, Place place) {
    auto known = func_values_.find({call.name, call.value_index});
    if (known == func_values_.end()) {
        const HalideInterval entry = global_bounds(func_bounds_, call);
        Bounded global{given_interval(call.type, entry, options_.constant_mode)};
        global.sources = says_more_than_its_type(entry, call.type) ? sources::func_values : 0;
        const Sources doubts = doubts_noted(func_bounds_, call);
        global.sources |=
            doubts | (call.type.is_float() ? sources::not_finite | sources::rounded : 0) |
            ((doubts & sources::hope) != 0 ? sources::hoped_read : 0);
        known = func_values_.emplace(std::pair(call.name, call.value_index), std::move(global)).first;
    }
    const Bounded &global = known->second;
    const HalideInterval *summary = summary_of(func_bounds_, call);
    if (summary == nullptr) {
        return global;
    }
    std::vector<Bounded> arguments;
    arguments.reserve(call.args.size());
    for (const Expr &argument : call.args) {
        arguments.push_back(visit(argument, place));
    }
    const auto is_large = [&](const Bounded &argument) {
        return options_.abbreviations->is_large(argument.interval->lo) ||
               options_.abbreviations->is_large(argument.interval->hi);
    };
    if (options_.abbreviations != nullptr && missing_ends(global) == 0 &&
        std::any_of(arguments.begin(), arguments.end(), is_large) && repeats_an_argument(*summary)) {
        return global;
    }
    // A summary sees its arguments and nothing else, so no name at the call can capture one of its own.
    const Environment::Frame frame(environment_);
    Place inside{.follows_periods = place.follows_periods};
    for (size_t i = 0; i < arguments.size(); i++) {
        bind(argument_name(i), std::move(arguments[i]), inside);
    }
    const ir::ScopedValue<StepListener> unheard(options_.listener, {});
    const Bounded lower = summary->has_lower_bound() ? visit(summary->min, inside) : global;
    const Bounded upper =
        summary->is_single_point() ? lower
        : summary->has_upper_bound()
            ? visit(summary->max, inside)
            : global;
    Bounded result{
        Deduced::by(values::bind, global.interval->type, lower.interval, upper.interval, global.interval)};
    result.sources = lower.sources | upper.sources | global.sources | sources::func_values;
    // The summary's nodes are not the user's, so only an argument can be to blame.
    for (const Binding *argument = inside.scope; argument != nullptr && missing_ends(result) > 0;
         argument = argument->place.scope) {
        result.lost_at =
            argument->known->base.lost_at != nullptr ? argument->known->base.lost_at : result.lost_at;
    }
    return result;
}

} // namespace boundsmith
