#include "src/sanitizer/tracker.h"

#include "src/bounds/expr_bounds.h"
#include "src/ir/operation.h"

namespace boundsmith::sanitizer {
namespace {

// A report looks among so many for the load at fault.
constexpr size_t most_taps = 32;

// From its bits, since Halide may assume that a float is no NaN.
template <class Float, class Bits>
Expr does_not_fit_as(const Expr &value, Halide::Type integer) {
    const auto bits_of_least_from = [](long double limit) {
        const auto near = static_cast<Float>(limit);
        return std::bit_cast<Bits>(near >= limit ? near : std::nextafter(near, near * 2));
    };
    const long double above = std::ldexp(1.0L, integer.bits() - (integer.is_int() ? 1 : 0));
    const Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const Expr bits = Halide::reinterpret<Bits>(Halide::cast<Float>(value));
    return (bits >= Expr(bits_of_least_from(above)) && bits < Expr(sign)) ||
           bits >= Expr(sign | bits_of_least_from(integer.is_int() ? above + 1 : 1));
}

Expr is_zero(const Expr &value) {
    return value == ir::make_zero(value.type());
}

} // namespace

Steps Tracker::take_steps() {
    checked_.clear();
    named_reads_.clear();
    return std::exchange(steps_, {});
}

Tracked Tracker::track(const Expr &expr, bool leads_to_an_index) {
    const ir::ScopedValue<bool> inside(is_in_an_index_, is_in_an_index_ || leads_to_an_index);
    Tracked outer = std::exchange(current_, {});
    const Expr value = mutate(expr);
    Tracked tracked = std::exchange(current_, std::move(outer));
    tracked.value = value;
    const auto *cast = expr.as<ir::Cast>();
    const auto *select = expr.as<ir::Select>();
    const auto *variable = expr.as<ir::Variable>();
    tracked.is_a_mask =
        (cast != nullptr && cast->value.type().is_bool()) ||
        (select != nullptr &&
         (ir::is_const_zero(select->true_value) || ir::is_const_zero(select->false_value))) ||
        (variable != nullptr && names_.contains(variable->name) && names_.find(variable->name)->is_a_mask);
    return tracked;
}

bool Tracker::is_concerned_with(const Expr &expr) const {
    return has_call(expr, [](const ir::Call &call) { return is_read(call) || is_promise(call); }) ||
           ir::expr_uses_vars(expr, names_);
}

Expr Tracker::absorbed(const Tracked &part) {
    current_.taint = either_taint(current_.taint, part.taint);
    for (const auto &[which, came_true] : part.doubts) {
        Expr &known = current_.doubts[which];
        known = !known.defined() || known.same_as(came_true) ? came_true : known || came_true;
    }
    for (const std::shared_ptr<const Tap> &tap : part.taps) {
        if (current_.taps.size() < most_taps &&
            std::ranges::find(current_.taps, tap) == current_.taps.end()) {
            current_.taps.push_back(tap);
        }
    }
    return part.value;
}

// Only the arm that is chosen counts. `choose` is given something for each.
void Tracker::absorb_choice(const Tracked &chooser, const std::vector<Tracked> &arms,
                            const std::function<Expr(const std::vector<Expr> &)> &choose) {
    const auto chosen = [&](const Expr &nothing, const auto &part_of) {
        std::vector<Expr> parts;
        std::ranges::transform(arms, std::back_inserter(parts), part_of);
        const bool has_any = std::ranges::any_of(parts, &Expr::defined);
        std::ranges::replace_if(parts, std::not_fn(&Expr::defined), nothing);
        return has_any ? choose(parts) : Expr();
    };
    Tracked whole{.taint = chosen(context_.shadows.or_clean({}), std::mem_fn(&Tracked::taint))};
    for (const Tracked &arm : arms) {
        whole.taps.insert(whole.taps.end(), arm.taps.begin(), arm.taps.end());
        whole.doubts.insert(arm.doubts.begin(), arm.doubts.end());
    }
    for (auto &[which, came_true] : whole.doubts) {
        came_true = chosen(ir::const_false(), [&which](const Tracked &arm) {
            return arm.doubts.contains(which) ? arm.doubts.at(which) : Expr();
        });
    }
    absorbed(chooser);
    absorbed(whole);
}

// A sound operand that decides the result hides the other.
void Tracker::absorb_unless_blanked(
    const Tracked &a, const Tracked &b, const std::function<Expr(const Expr &)> &blanks) {
    for (const auto &[one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
        Tracked part = *one;
        if (part.taint.defined() && part.value.type().is_scalar() &&
            (other->is_a_mask || other->value.type().is_bool())) {
            const Expr is_sound = other->taint.defined() ? is_zero(other->taint) : Expr();
            part.taint = Halide::select(
                both_hold(is_sound, blanks(other->value)), context_.shadows.or_clean({}), part.taint);
        }
        absorbed(part);
    }
}

Tracked Tracker::named(Tracked tracked, const Expr &evaluation, bool is_any_value) {
    const auto name = [&](const Expr &value) {
        const bool is_short = value.as<ir::Variable>() != nullptr || ir::is_const(value);
        return is_short ? value : steps_.let(ir::unique_name('t'), value);
    };
    tracked.value = name(evaluation);
    if (is_in_an_index_ && !tracked.value.same_as(evaluation)) {
        const std::string &own = tracked.value.as<ir::Variable>()->name;
        const Expr meaning =
            is_any_value ? ir::Call::make(evaluation.type(), "any", {}, ir::Call::PureExtern) : evaluation;
        if (context_.mode.arithmetic) {
            for (const auto &[extra, value] : exact_.bind(own, meaning)) {
                steps_.let(extra, value);
            }
        }
        if (tracked.taint.defined()) {
            garbage_.push(own, is_any_value ? ir::Interval::everything()
                                            : boundsmith::bounds_of_expr_in_scope(evaluation, garbage_));
        }
    }
    tracked.taint = tracked.taint.defined() ? name(tracked.taint) : Expr();
    for (auto &[which, came_true] : tracked.doubts) {
        came_true = name(came_true);
    }
    return tracked;
}

Tracked Tracker::bind(const std::string &name, const Expr &value) {
    const ir::ScopedValue<bool> inside(is_in_an_index_, context_.survey.index_names.contains(name));
    const Tracked tracked = track(value);
    const Expr guard = has_call(tracked.value, has_an_effect) ? guard_ : Expr();
    Tracked result = named(tracked, only_if(guard, tracked.value));
    names_.push(name, result);
    return result;
}

void Tracker::doubt(const Expr &came_true, Doubt what) {
    current_.doubts[doubts_.size()] = came_true;
    doubts_.push_back(std::move(what));
}

Expr Tracker::as_written(const Expr &expr) const {
    Expr plain = unmarked(expr);
    std::map<std::string, Expr> renamed;
    has_node<ir::Variable>(plain, [&](const ir::Variable &variable) {
        if (const Tracked *known = names_.find(variable.name)) {
            renamed[variable.name] = known->value;
        }
        return false;
    });
    return ir::substitute(renamed, plain);
}

Expr Tracker::visit(const ir::Variable *variable) {
    const Tracked *known = names_.find(variable->name);
    return known != nullptr ? absorbed(*known) : variable;
}

Expr Tracker::visit(const ir::Let *let) {
    // Halide would drop it, with the reads in it.
    if (!context_.survey.used_names.contains(let->name)) {
        return mutate(let->body);
    }
    bind(let->name, let->value);
    Expr body = mutate(let->body);
    unbind(let->name);
    return body;
}

Expr Tracker::visit(const ir::Select *select) {
    if (select->condition.type().is_vector()) {
        return IRMutator::visit(select);
    }
    const Tracked condition = track(select->condition);
    const std::vector arms{track(select->true_value), track(select->false_value)};
    absorb_choice(condition, arms, [&](const std::vector<Expr> &parts) {
        return ir::Select::make(condition.value, parts[0], parts[1]);
    });
    return ir::Select::make(condition.value, arms[0].value, arms[1].value);
}

Expr Tracker::visit(const ir::And *both) {
    const std::array operands{track(both->a), track(both->b)};
    absorb_unless_blanked(operands[0], operands[1], [](const Expr &value) { return !value; });
    return ir::And::make(operands[0].value, operands[1].value);
}

Expr Tracker::visit(const ir::Or *either) {
    const std::array operands{track(either->a), track(either->b)};
    absorb_unless_blanked(operands[0], operands[1], [](const Expr &value) { return value; });
    return ir::Or::make(operands[0].value, operands[1].value);
}

Expr Tracker::visit(const ir::Mul *product) {
    // Garbage may be a NaN, which zero does not blank.
    if (product->type.is_float()) {
        return IRMutator::visit(product);
    }
    const std::array operands{track(product->a), track(product->b)};
    absorb_unless_blanked(operands[0], operands[1], is_zero);
    return ir::Mul::make(operands[0].value, operands[1].value);
}

Expr Tracker::visit(const ir::Cast *cast) {
    const Expr value = mutate(cast->value);
    const Halide::Type type = cast->type;
    if (is_in_an_index_ && context_.mode.arithmetic && value.type().is_float() && type.is_scalar() &&
        type.is_int_or_uint() && !type.is_bool()) {
        doubt(value.type().bits() == 64
                  ? does_not_fit_as<double, uint64_t>(value, type)
                  : does_not_fit_as<float, uint32_t>(value, type),
              {[=](const Access &access) { return float_that_does_not_fit(access, value, type); }});
    }
    return ir::Cast::make(type, value);
}

Tracked Tracker::under(const Expr &condition, const Expr &expr) {
    const ir::ScopedValue<Expr> inside(guard_, both_hold(guard_, condition));
    return track(expr);
}

Expr Tracker::branch(const ir::Call &call) {
    const Tracked condition = track(call.args[0]);
    const bool has_else = call.args.size() == 3;
    std::vector arms{
        under(condition.value, call.args[1]), has_else ? under(!condition.value, call.args[2]) : Tracked()};
    const auto *read = call.args[1].as<ir::Call>();
    const bool is_masked_load = !has_else && read != nullptr && is_read(*read);
    if (is_masked_load && context_.masks_its_loads && context_.mode.follows_values()) {
        arms[1].taint =
            context_.shadows.taint(context_.checks.routine.origin_number(context_.where.stage, read->name));
    }
    absorb_choice(condition, arms, [&](const std::vector<Expr> &parts) {
        return ir::Select::make(condition.value, parts[0], parts[1]);
    });
    // Every read and effect in an arm has been given a let, under the arm's condition.
    return is_masked_load
               ? arms[0].value
               : ir::Select::make(
                     condition.value, arms[0].value, has_else ? arms[1].value : ir::make_zero(call.type));
}

void Tracker::doubt_promise(const Expr &value, const ir::Interval &limits, bool is_users) {
    ir::Interval promised = ir::Interval::everything();
    Expr is_broken = ir::const_false();
    // The program would make no read for the sake of a limit.
    const auto is_free = [](const Expr &limit) {
        return !has_call(limit, is_read) && !has_call(limit, has_an_effect);
    };
    if (limits.has_lower_bound() && is_free(limits.min)) {
        promised.min = as_written(limits.min);
        is_broken = value < promised.min;
    }
    if (limits.has_upper_bound() && is_free(limits.max)) {
        promised.max = as_written(limits.max);
        is_broken = is_broken || promised.max < value;
    }
    if (is_users && promised.is_bounded() && value.type() == Halide::Int(32)) {
        is_broken = is_out_of_range(value, promised);
    }
    if ((is_users ? context_.mode.promises : context_.mode.values) && !promised.is_everything() &&
        value.type().is_scalar()) {
        doubt(is_broken,
              {[=](const Access &access) { return false_promise(access, value, promised, is_users); },
               is_users});
    }
}

Expr Tracker::promise(const ir::Call &call) {
    const bool is_users = call.is_intrinsic(ir::Call::unsafe_promise_clamped);
    const Expr value = mutate(call.args[0]);
    const auto limit = [&](size_t side, const Expr &none) {
        return ir::equal(call.args[side], call.args[0]) ? none : call.args[side];
    };
    // The engine knows that rounding may break its promise of a float, and clamps the index that comes of it.
    if (is_users || !value.type().is_float()) {
        doubt_promise(
            value, {limit(1, ir::Interval::neg_inf()), limit(2, ir::Interval::pos_inf())}, is_users);
    }
    // One that nothing enforces must not make a check look needless.
    return is_users && context_.target.has_feature(Halide::Target::CheckUnsafePromises)
               ? with_arguments(&call, {value, as_written(call.args[1]), as_written(call.args[2])})
               : value;
}

Expr Tracker::other_call(const ir::Call &call) {
    if (call.is_intrinsic(ir::Call::mux) && call.type.is_scalar()) {
        const Tracked selector = track(call.args[0]);
        std::vector<Tracked> arms;
        std::vector<Expr> arguments{selector.value};
        for (size_t i = 1; i < call.args.size(); i++) {
            arguments.push_back(arms.emplace_back(track(call.args[i])).value);
        }
        absorb_choice(selector, arms, [&](const std::vector<Expr> &parts) {
            return Halide::mux(selector.value, parts);
        });
        return with_arguments(&call, arguments);
    }
    if (call.is_intrinsic(ir::Call::bitwise_and)) {
        const std::array operands{track(call.args[0]), track(call.args[1])};
        absorb_unless_blanked(operands[0], operands[1], is_zero);
        return with_arguments(&call, {operands[0].value, operands[1].value});
    }
    if (call.is_intrinsic(ir::Call::return_second)) {
        // The first may give no value, so it gets no let.
        const auto *effect = call.args[0].as<ir::Call>();
        Tracked outer = std::exchange(current_, {});
        const Expr first =
            effect != nullptr && effect->is_extern() ? other_call(*effect) : mutate(call.args[0]);
        current_ = std::move(outer);
        const Expr second = mutate(call.args[1]);
        return is_a_dry_run ? second : with_arguments(&call, {first, second});
    }
    if (call.is_intrinsic(ir::Call::require)) {
        const Expr holds = track(call.args[0]).value;
        const Expr value = absorbed(under(holds, call.args[1]));
        return with_arguments(&call, {holds, value, as_written(call.args[2])});
    }
    return IRMutator::visit(&call);
}

Expr Tracker::visit(const ir::Call *call) {
    if (is_read(*call)) {
        Expr value = absorbed(load(*call));
        // Stock clamps such a value to its bounds, which is harmless only if they are right.
        const auto claimed = context_.claimed_values.find(call->name);
        if (is_in_an_index_ && claimed != context_.claimed_values.end()) {
            doubt_promise(value, claimed->second, false);
        }
        return value;
    }
    if (notes_on(call) != nullptr) {
        return mutate(call->args[1]);
    }
    if (call->is_intrinsic(ir::Call::if_then_else) && call->type.is_scalar()) {
        return branch(*call);
    }
    if (is_promise(*call)) {
        return promise(*call);
    }
    // Halide's passes look for the calls that make pointers where it put them.
    if (!has_an_effect(*call) || call->type.is_handle() || is_a_dry_run) {
        return other_call(*call);
    }
    Tracked outer = std::exchange(current_, {});
    const Expr effect = other_call(*call);
    const Tracked once = named(std::exchange(current_, std::move(outer)), only_if(guard_, effect), true);
    return absorbed(once);
}

} // namespace boundsmith::sanitizer
