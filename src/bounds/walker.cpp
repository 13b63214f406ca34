#include "src/bounds/walker.h"

#include "rules/boxes.h"
#include "rules/func_values.h"
#include "rules/idioms.h"
#include "rules/operators.h"
#include "src/bounds/compound_nodes.h"
#include "src/bounds/doubts.h"
#include "src/bounds/leaves.h"
#include "src/bounds/plain_range.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

int missing_ends(const Bounded &bounded) {
    return (bounded.interval->lo.present.is_true() ? 0 : 1) +
           (bounded.interval->hi.present.is_true() ? 0 : 1);
}

bool reads_memory(const Expr &node) {
    const auto *call = node.as<ir::Call>();
    return node.as<ir::Load>() != nullptr || (call != nullptr && call->call_type == ir::Call::Image);
}

} // namespace

std::vector<Expr> points_of(std::span<const Bounded> operands) {
    std::vector<Expr> points;
    points.reserve(operands.size());
    for (const Bounded &operand : operands) {
        points.push_back(operand.interval->lo.expr());
    }
    return points;
}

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
    // name is gone from a bound, and a let of that name would count. Nor may they where bounds get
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
