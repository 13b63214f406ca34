// The bounds of names, and of subexpressions that a condition speaks of.
#include "rules/boxes.h"
#include "rules/operators.h"
#include "src/bounds/compound_nodes.h"
#include "src/bounds/doubts.h"
#include "src/bounds/leaves.h"
#include "src/bounds/narrower.h"
#include "src/ir/halide_version.h"

namespace boundsmith {

namespace ir = Halide::Internal;

Bounded Walker::variable(const ir::Variable &variable, Place place) {
    if (Binding *binding = shared_.resolve(variable, place.scope)) {
        Bounded result = value_of(*binding, variable, place);
        result.outermost = binding->position;
        result.sources |= binding->bit();
        return result;
    }
    const bool is_unknown = options_.constant_mode || variable.type.is_vector();
    Bounded free{is_unknown ? given_interval(variable.type, {}, true, declared_range(variable))
                            : point_interval(&variable, declared_range(variable)),
                 !is_unknown};
    free.lost_at = is_unknown ? &variable : nullptr;
    free.sources = is_scalar_param(variable) || variable.type.is_float() ? doubts_of_leaf(*free.interval) : 0;
    return free;
}

const Bounded &Walker::base_of(Binding &binding, const ir::Variable &variable) {
    const bool is_callers = binding.position == 0;
    if (binding.known && !(is_callers && binding.known->base.interval->type != from_halide(variable.type))) {
        return binding.known->base;
    }
    const ir::ScopedValue<int64_t> credit(credit_, opening_credit);
    const ir::ScopedValue<bool> first_time(repeating_, false);
    Bounded base;
    if (is_callers) {
        const HalideInterval &entry = *environment_.callers().find(variable.name);
        base.interval =
            given_interval(variable.type, entry, options_.constant_mode, declared_range(variable));
        base.lost_at = entry.is_bounded() ? nullptr : &variable;
        base.sources = doubts_of_leaf(*base.interval) & sources::not_finite;
    } else {
        base = stack_.descend([&] {
            return binding.loop != nullptr
                       ? loop_variable(*binding.loop, binding.place)
                       : let_value(binding, binding.place);
        });
    }
    binding.known = std::make_unique<Binding::Known>(Binding::Known{std::move(base)});
    return binding.known->base;
}

// A statement's lets are the compiler's: regions, and the coordinates that lie in them.
Bounded Walker::let_value(const Binding &binding, Place place) {
    const ir::ScopedValue<bool> firm(options_.firm, options_.firm && !binding.is_statement);
    Bounded value = visit(*binding.value, place);
    value.sources &=
        binding.is_statement ? ~(sources::hope | sources::users_word | sources::extreme) : ~Sources{0};
    value.interval = unchanged(ops::let, value.interval);
    if (options_.abbreviations != nullptr) {
        value.interval = options_.abbreviations->shortened(std::move(value.interval));
    }
    return value;
}

// Where a loop holds its extent, lowering keeps lets for its first and last values, since start + extent
// forgets that the two move together.
Bounded Walker::loop_variable(const ir::For &loop, Place place) {
    const ir::ScopedValue<bool> hopeful(options_.firm, false);
    const auto named = [&](const char *suffix) {
        const std::string name = loop.name + suffix;
        return !loops_hold_their_last && environment_.find(name, place.scope) != nullptr
                   ? ir::Variable::make(Halide::Int(32), name)
                   : Expr();
    };
    const Expr first_name = named(loop_min_suffix);
    const Expr last_name = named(loop_max_suffix);
    const auto value = [&](const Expr &name, const Expr &otherwise) {
        const auto *let = name.as<ir::Variable>();
        return let == nullptr ? visit(otherwise, place)
                              : value_of(*environment_.find(let->name, place.scope), *let, place);
    };
    const Bounded first = value(first_name, loop.min);
    const Bounded other = value(last_name, far_limit_of(loop));
    const IntervalRule &rule = loops_hold_their_last || last_name.defined() ? loop::between : loop::counted;
    const Deduced any = any_value_of(types::int32);
    Bounded result{Deduced::by(rule, types::int32, first.interval, other.interval, any).unified()};
    result.lost_at = first.interval->lo.present.is_true() ? other.lost_at : first.lost_at;
    // A name that was made here does not outlive this call.
    if (result.lost_at == first_name.get() || result.lost_at == last_name.get()) {
        result.lost_at = nullptr;
    }
    return result;
}

uint64_t Walker::conditions_at(Place place) {
    Guard *guard = place.guard;
    if (guard != nullptr && !guard->resolved) {
        const uint64_t outer = conditions_at({.guard = guard->outside.guard});
        guard->resolved = true;
        // Until it has a limit of its own it changes nothing.
        guard->serial = outer / 2;
        Narrower(*this, *guard).run();
    }
    return (guard == nullptr ? 0 : 2 * guard->serial) + (place.follows_periods ? 1 : 0);
}

template <class IsOwn>
Walker::Limits
Walker::limits_at(Place place, const Guard *until, const Bounded &subject, uint32_t position, IsOwn is_own) {
    Limits limits;
    limits.stale = place.follows_periods && (subject.sources & sources::modulo) != 0;
    // Those that came before the subject's latest limit, or with it, are counted in that one.
    uint64_t latest_other = 0;
    for (const Guard *guard = place.guard; guard != nullptr && guard != until; guard = guard->outside.guard) {
        for (auto limit = guard->limits.rbegin(); limit != guard->limits.rend(); ++limit) {
            const Binding *variable = limit->variable;
            const Sources bears_on =
                variable != nullptr ? variable->bit() : limit->narrowed.sources & sources::variables;
            if (is_own(*limit)) {
                limits.own.push_back(&*limit);
            } else if ((bears_on & subject.sources) != 0 &&
                       (variable == nullptr || variable->position < position)) {
                latest_other = std::max(latest_other, limit->comparison);
            }
        }
    }
    limits.stale |= latest_other > (limits.own.empty() ? 0 : limits.own.front()->comparison);
    return limits;
}

template <class Again>
Bounded Walker::narrowed(const Limits &limits, const Bounded &otherwise, Again again) {
    if (!limits.stale || credit_ <= 0) {
        return limits.own.empty() ? otherwise : limits.own.front()->narrowed;
    }
    const ir::ScopedValue<bool> repeating(repeating_, true);
    Bounded result = again();
    for (auto limit = limits.own.rbegin(); limit != limits.own.rend(); ++limit) {
        result = within(std::move(result), (*limit)->interval, (*limit)->doubts, (*limit)->tag);
    }
    return result;
}

Bounded Walker::value_of(Binding &binding, const ir::Variable &variable, Place place) {
    const Bounded &base = base_of(binding, variable);
    if (place.guard == binding.place.guard && place.follows_periods == binding.place.follows_periods) {
        return base;
    }
    const uint64_t conditions = conditions_at(place);
    if (conditions == 0) {
        return base;
    }
    Binding::Known &known = *binding.known;
    if (!known.narrowed || known.narrowed_for != conditions) {
        Limits limits =
            limits_at(place, binding.place.guard, base, binding.position, [&](const Limit &limit) {
                return limit.variable == &binding;
            });
        limits.stale &= binding.value != nullptr;
        // With no guard at all, the let's own would be lost.
        Guard *const guard = place.guard != nullptr ? place.guard : binding.place.guard;
        known.narrowed = narrowed(limits, base, [&] {
            return let_value(binding, {binding.place.scope, guard, place.follows_periods});
        });
        known.narrowed_for = conditions;
    }
    return *known.narrowed;
}

Bounded Walker::visit_limited(const Expr &node, Place place) {
    const auto is_own = [&](const Limit &limit) {
        return limit.variable == nullptr && limit.subject.node_type() == node.node_type() &&
               ir::equal(limit.subject, node) && means_the_same(node, place.scope, limit.scope);
    };
    const bool has_limits = conditions_at({.guard = place.guard}) != 0;
    const Limits direct = has_limits ? limits_at(place, nullptr, {}, 0, is_own) : Limits();
    if (direct.own.empty()) {
        return visit_compound(node, place);
    }
    const Bounded &latest = direct.own.front()->narrowed;
    return narrowed(limits_at(place, nullptr, latest, Bounded::no_binding, is_own), latest, [&] {
        return visit_compound(node, place);
    });
}

bool Walker::means_the_same(const Expr &expr, const Binding *here, const Binding *there) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        return shared_.resolve(*variable, here) == environment_.find(variable->name, there);
    }
    bool same = true;
    for_each_child(expr, [&](const Expr &child) { same = same && means_the_same(child, here, there); });
    return same;
}

} // namespace boundsmith
