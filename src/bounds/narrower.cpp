#include "src/bounds/narrower.h"

#include "rules/boxes.h"
#include "rules/narrowing.h"
#include "src/bounds/leaves.h"
#include "src/bounds/lowering_notes.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr size_t largest_subject = 64;

bool is_alike(const Bound &a, const Bound &b) {
    return (same(a, b) || (!a.present && !b.present)).is_true();
}

const ir::Call *as_likely(const Expr &expr) {
    return ir::Call::as_intrinsic(expr, {ir::Call::likely, ir::Call::likely_if_innermost});
}

// A promise with equal limits says what its value is.
const Expr *pinned_by(const Expr &expr) {
    const ir::Call *promise = ir::Call::as_intrinsic(expr, {ir::Call::promise_clamped});
    return promise != nullptr && ir::graph_equal(promise->args[1], promise->args[2])
               ? &promise->args[1]
               : nullptr;
}

// The limit that a relation to `other` puts on a value of which nothing else is known.
Deduced limit_by(const IntervalRule &relation, const Deduced &other) {
    return Deduced::by(relation, other->type, any_value_of(other->type), other);
}

bool is_saturated(const Bound &bound) {
    return bound.node.defined() && ir::Call::as_intrinsic(bound.node, {ir::Call::saturating_cast}) != nullptr;
}

// Halide's simplifier moves terms from a region's other bound onto the limit, which a saturated one cannot
// bear.
Deduced with_headroom(const Deduced &limit, const Bounded &subject) {
    constexpr Sources immodest =
        sources::doubts | sources::extreme | sources::magnitude | sources::func_values;
    const bool needs_it =
        limit->type == types::int32 && (subject.sources & immodest) == 0 &&
        (is_saturated(limit->lo) || is_saturated(limit->hi));
    return needs_it ? limit.adjusted(narrow::with_headroom).with_limits_inside_casts() : limit;
}

bool have_one_subject(const Limit &a, const Limit &b) {
    return a.variable == b.variable &&
           (a.variable != nullptr || (a.scope == b.scope && ir::equal(a.subject, b.subject)));
}

// All that a list says about one subject.
std::optional<Deduced> combined(std::span<const Limit> limits, const Limit &about) {
    std::optional<Deduced> all;
    for (const Limit &limit : limits) {
        if (have_one_subject(limit, about)) {
            all = all ? Deduced::by(box::intersection, (*all)->type, *all, limit.interval) : limit.interval;
        }
    }
    return all;
}

} // namespace

Bounded within(Bounded subject, const Deduced &limit, Sources doubts, const ir::Call *tag) {
    subject.interval = subject.interval.within(limit, tag);
    subject.invariant = false;
    subject.sources |= doubts;
    return subject;
}

void Narrower::run() {
    const ir::ScopedValue<bool> repeating(walker_.repeating_, true);
    // A branch is met once, so it need not draw on the credit of whichever query came upon it first.
    const int64_t credit =
        std::exchange(walker_.credit_, guard_.is_branch ? Walker::opening_credit : walker_.credit_);
    if (guard_.condition.type().is_scalar()) {
        assume(guard_.condition, guard_.truth, {guard_.outside.scope, nullptr, guard_.funcs_stand_still});
    }
    walker_.credit_ = guard_.is_branch ? credit : walker_.credit_;
}

Bounded Narrower::bound(const Expr &expr, Context context) {
    return walker_.visit(expr, {context.scope, &guard_});
}

// A let, or a call of a Func that is known exactly, which is as good as lets for its arguments.
bool Narrower::opens(const Expr &node) const {
    const auto *call = node.as<ir::Call>();
    const bool is_func = call != nullptr && call->call_type == ir::Call::Halide;
    const HalideInterval *summary = is_func ? summary_of(walker_.func_bounds_, *call) : nullptr;
    return node.as<ir::Let>() != nullptr || (summary != nullptr && summary->is_single_point());
}

// Only what is learnt of the names outside outlives the visit.
template <class Learn>
void Narrower::learn_inside(const Expr &node, Context context, Learn learn) {
    Environment &environment = walker_.environment_;
    const size_t before = guard_.limits.size();
    const Environment::Frame frame(environment);
    const Place outside{context.scope, guard_.outside.guard};
    const auto *let = node.as<ir::Let>();
    Place inside = let != nullptr ? outside : Place();
    if (let != nullptr) {
        environment.bind(let->name, let->value, inside);
    } else {
        const std::vector<Expr> &arguments = node.as<ir::Call>()->args;
        for (size_t i = 0; i < arguments.size(); i++) {
            environment.bind(argument_name(i), arguments[i], inside).place = outside;
        }
    }
    context.scope = inside.scope;
    learn(let != nullptr ? let->body : summary_of(walker_.func_bounds_, *node.as<ir::Call>())->min, context);
    for (Limit &limit : take_since(before)) {
        const auto *variable = limit.subject.as<ir::Variable>();
        const bool is_outside = limit.scope == nullptr || limit.scope->position <= frame.outer_size();
        if (is_outside ||
            (variable != nullptr && environment.find(variable->name, outside.scope) == limit.variable)) {
            limit.scope = is_outside ? limit.scope : outside.scope;
            guard_.limits.push_back(std::move(limit));
        }
    }
}

void Narrower::assume(const Expr &condition, bool truth, Context context) {
    if (steps_left_-- <= 0) {
        return;
    }
    const auto connect = [&](const auto &node, bool needs_both) {
        if (needs_both) {
            assume(node.a, truth, context);
            assume(node.b, truth, context);
        } else {
            assume_either(node.a, node.b, truth, context);
        }
    };
    if (const ir::Call *tag = as_likely(condition)) {
        context.tag = truth && guard_.passes_tag_on ? tag : nullptr;
        context.is_tail = guard_.is_branch && !guard_.passes_tag_on;
        assume(tag->args[0], truth, context);
    } else if (const Expr *value = pinned_by(condition)) {
        assume(*value, truth, context);
    } else if (const auto *negation = condition.as<ir::Not>()) {
        assume(negation->a, !truth, context);
    } else if (const auto *both = condition.as<ir::And>()) {
        connect(*both, truth);
    } else if (const auto *either = condition.as<ir::Or>()) {
        connect(*either, !truth);
    } else if (opens(condition)) {
        learn_inside(condition, context, [&](const Expr &inner, Context there) {
            assume(inner, truth, there);
        });
    } else if (const auto *variable = condition.as<ir::Variable>()) {
        const Binding *binding = walker_.shared_.resolve(*variable, context.scope);
        if (binding != nullptr && binding->value != nullptr) {
            assume(*binding->value, truth,
                   {binding->place.scope, context.tag, context.funcs_stand_still && !binding->is_statement});
        }
    } else {
        assume_comparison(condition, truth, context);
    }
}

void Narrower::assume_comparison(const Expr &condition, bool truth, Context context) {
    const auto order = [&](const Expr &a, const Expr &b, bool strict) {
        assume_order(truth ? a : b, truth ? b : a, strict == truth, context);
    };
    if (const auto *lt = condition.as<ir::LT>()) {
        order(lt->a, lt->b, true);
    } else if (const auto *le = condition.as<ir::LE>()) {
        order(le->a, le->b, false);
    } else if (const auto *gt = condition.as<ir::GT>()) {
        order(gt->b, gt->a, true);
    } else if (const auto *ge = condition.as<ir::GE>()) {
        order(ge->b, ge->a, false);
    } else if (const auto *eq = condition.as<ir::EQ>()) {
        assume_equality(eq->a, eq->b, truth, context);
    } else if (const auto *ne = condition.as<ir::NE>()) {
        assume_equality(ne->a, ne->b, !truth, context);
    }
}

std::vector<Limit> Narrower::take_since(size_t count) {
    const auto first = guard_.limits.begin() + static_cast<ptrdiff_t>(count);
    std::vector<Limit> taken(std::make_move_iterator(first), std::make_move_iterator(guard_.limits.end()));
    guard_.limits.erase(first, guard_.limits.end());
    guard_.serial = taken.empty() ? guard_.serial : walker_.environment_.next_serial();
    return taken;
}

// A subject that both sides limit lies within one limit or the other.
void Narrower::assume_either(const Expr &a, const Expr &b, bool truth, Context context) {
    const size_t before = guard_.limits.size();
    assume(a, truth, context);
    const std::vector<Limit> left = take_since(before);
    if (left.empty()) {
        return;
    }
    assume(b, truth, context);
    const std::vector<Limit> right = take_since(before);
    comparison_ = walker_.environment_.next_serial();
    compared_ = 0;
    for (const std::vector<Limit> *side : {&left, &right}) {
        for (const Limit &limit : *side) {
            compared_ |= limit.doubts;
        }
    }
    for (const Limit &limit : left) {
        const std::optional<Deduced> one = combined(left, limit);
        const std::optional<Deduced> other = combined(right, limit);
        if (one && other && !combined(std::span(guard_.limits).subspan(before), limit)) {
            const Context where{limit.scope, context.tag, true};
            record(limit.variable, limit.subject, bound(limit.subject, where),
                   Deduced::by(box::hull, (*one)->type, *one, *other), where);
        }
    }
}

void Narrower::begin_comparison(const Bounded &a, const Bounded &b, Context &context) {
    comparison_ = walker_.environment_.next_serial();
    compared_ = a.sources | b.sources;
    context.narrows_points = guard_.is_branch && is_point(a) && is_point(b);
}

// The program only compares with such a value. It is the limits that would add to it.
bool Narrower::may_overflow(Type type, Context context) const {
    return (compared_ & sources::extreme) != 0 && type.overflow_is_undefined() && !context.is_tail;
}

Deduced Narrower::as_limit(const Deduced &other, Context context) const {
    return may_overflow(other->type, context) ? other.adjusted(narrow::saturating) : other;
}

void Narrower::assume_order(const Expr &low, const Expr &high, bool strict, Context context) {
    const Type type = from_halide(low.type());
    if (type.is_opaque()) {
        return;
    }
    const Bounded a = bound(low, context);
    const Bounded b = bound(high, context);
    begin_comparison(a, b, context);
    const bool by_one = strict && type.is_integer() && !type.is_bool();
    limit(low, a, limit_by(by_one ? narrow::less : narrow::at_most, as_limit(b.interval, context)), context);
    limit(high, b, limit_by(by_one ? narrow::greater : narrow::at_least, as_limit(a.interval, context)),
          context);
}

void Narrower::assume_equality(const Expr &a, const Expr &b, bool truth, Context context) {
    const Type type = from_halide(a.type());
    if (type.is_opaque() || (!truth && (type.is_float() || type.is_bool()))) {
        return;
    }
    const Bounded left = bound(a, context);
    const Bounded right = bound(b, context);
    begin_comparison(left, right, context);
    const auto by = [&](const Bounded &subject, const Bounded &other) {
        return truth ? as_limit(other.interval, context)
                     : Deduced::by(narrow::unequal, type, subject.interval.without_bounds(), other.interval);
    };
    limit(a, left, by(left, right), context);
    limit(b, right, by(right, left), context);
}

void Narrower::limit(const Expr &subject, const Bounded &bounded, const Deduced &to, Context context) {
    const bool says_nothing = (!to->lo.present && !to->hi.present).is_true();
    if (says_nothing || is_literal(subject) || (is_point(bounded) && !context.narrows_points) ||
        steps_left_-- <= 0) {
        return;
    }
    const auto *variable = subject.as<ir::Variable>();
    if (variable == nullptr) {
        if (!is_point(bounded) && is_repeatable(subject, largest_subject, context.funcs_stand_still)) {
            record(nullptr, subject, bounded, to, context);
        }
        limit_operands(subject, to, context);
        return;
    }
    const Binding *binding = walker_.shared_.resolve(*variable, context.scope);
    if (binding == nullptr) {
        return;
    }
    // An expression's lets are CSE's doing, and should make no difference. A statement's are the steps of
    // a split, where limits on the parts would only clutter the limit on the whole.
    const bool goes_inside = binding->value != nullptr && !binding->is_statement;
    record(binding, subject, bounded, to, context);
    if (goes_inside) {
        context.scope = binding->place.scope;
        limit(*binding->value, bounded, to, context);
    }
}

void Narrower::limit_operands(const Expr &subject, const Deduced &to, Context context) {
    const Type type = to->type;
    const auto both = [&](const auto &node, auto limit_on_a, auto limit_on_b) {
        const Bounded a = bound(node.a, context);
        const Bounded b = bound(node.b, context);
        limit(node.a, a, limit_on_a(b.interval), context);
        limit(node.b, b, limit_on_b(a.interval), context);
    };
    const auto undoing = [&](const IntervalRule &rule) {
        return [&](const Deduced &other) { return Deduced::by(rule, type, to, other); };
    };
    const auto bounding = [&](const IntervalRule &relation) {
        return [&](const Deduced &) { return limit_by(relation, to); };
    };
    const auto nothing = [&](const Deduced &) { return any_value_of(type); };
    const auto unscaled = [&](const Deduced &by) {
        return (by->range.is_single() && by->range.lo != 0).is_true()
                   ? undoing(narrow::factor)(by)
                   : nothing(by);
    };
    const auto undivided = [&](const Deduced &by) {
        return Deduced::by(narrow::dividend, type, to, by, nothing(by));
    };
    const ir::Call *promise = ir::Call::as_intrinsic(subject, {ir::Call::promise_clamped});
    if (const ir::Call *tag = as_likely(subject)) {
        limit(tag->args[0], bound(tag->args[0], context), to, context);
    } else if (opens(subject)) {
        learn_inside(subject, context, [&](const Expr &inner, Context there) {
            limit(inner, bound(inner, there), to, there);
        });
    } else if (promise != nullptr) {
        const Expr *pinned = pinned_by(subject);
        const Expr &value = pinned != nullptr ? *pinned : promise->args[0];
        limit(value, bound(value, context), to, context);
    } else if (const auto *least = subject.as<ir::Min>()) {
        both(*least, bounding(narrow::at_least), bounding(narrow::at_least));
    } else if (const auto *most = subject.as<ir::Max>()) {
        both(*most, bounding(narrow::at_most), bounding(narrow::at_most));
    } else if (!type.overflow_is_undefined()) {
        return;
    } else if (const auto *sum = subject.as<ir::Add>()) {
        both(*sum, undoing(narrow::addend), undoing(narrow::addend));
    } else if (const auto *difference = subject.as<ir::Sub>()) {
        both(*difference, undoing(narrow::minuend), undoing(narrow::subtrahend));
    } else if (const auto *product = subject.as<ir::Mul>()) {
        both(*product, unscaled, unscaled);
    } else if (const auto *quotient = subject.as<ir::Div>()) {
        both(*quotient, undivided, nothing);
    }
}

void Narrower::record(const Binding *variable, const Expr &subject, const Bounded &bounded, const Deduced &to,
                      Context context) {
    // Such a limit would have the bounds read an input, which a bounds query does not have.
    if ((compared_ & sources::changeable) != 0 && !guard_.is_branch) {
        return;
    }
    // Each select would double such bounds, which do well enough as they are.
    const Abbreviations *names = walker_.options_.abbreviations;
    const Interval &own = *bounded.interval;
    if (!guard_.is_branch && names != nullptr && (own.lo.present && own.hi.present).is_true() &&
        (names->is_large(own.lo) || names->is_large(own.hi))) {
        return;
    }
    const Deduced near =
        may_overflow(to->type, context)
            ? with_headroom(to, bounded).adjusted(narrow::within_reach, bounded.interval)
            : to;
    const Sources doubts = compared_ & (sources::doubts | sources::rounded);
    Bounded narrowed = within(bounded, near, doubts, context.tag);
    if (is_alike(narrowed.interval->lo, bounded.interval->lo) &&
        is_alike(narrowed.interval->hi, bounded.interval->hi)) {
        return;
    }
    LoweringNotes::of_this_thread().may_have_empty_regions |= guard_.is_branch && !context.is_tail;
    guard_.limits.push_back(
        {variable, subject, context.scope, near, doubts, context.tag, comparison_, std::move(narrowed)});
    guard_.serial = walker_.environment_.next_serial();
}

} // namespace boundsmith
