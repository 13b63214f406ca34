#include "verifier/recorder/range_claims.h"

#include "src/ir/children.h"
#include "src/ir/text.h"
#include "src/ranges/rearranger.h"
#include "src/ranges/slopes.h"
#include "verifier/recorder/comparison.h"

namespace boundsmith::range_claims {
namespace {

namespace ir = Halide::Internal;
using Role = Obligation::Variable::Role;

template <class Value>
std::string printed(const Value &value) {
    std::ostringstream text;
    text << value;
    return text.str();
}

std::string spelled(const HalideInterval &interval) {
    return interval.is_empty() ? "empty" : to_string(interval);
}

HalideInterval is_true() {
    return HalideInterval::single_point(ir::const_true());
}

bool is_whole(Halide::Type type) {
    return type.is_int_or_uint();
}

Expr wide(const Expr &expr) {
    return Halide::cast(Halide::Int(64, expr.type().lanes()), expr);
}

// An end that the type cannot pass is left out.
HalideInterval as_interval(const ConstantInterval &ends, Halide::Type type) {
    const Halide::Type scalar = type.element_of();
    HalideInterval bounds;
    if (ends.min_defined && scalar.can_represent(ends.min)) {
        bounds.min = ir::make_const(scalar, ends.min);
    }
    if (ends.max_defined && scalar.can_represent(ends.max)) {
        bounds.max = ir::make_const(scalar, ends.max);
    }
    return bounds;
}

Enclosure ranged(const std::string &name, Halide::Type type, const HalideInterval &bounds) {
    return {.role = Role::ranged,
            .name = name,
            .lo = bounds.has_lower_bound() ? bounds.min : Expr(),
            .hi = bounds.has_upper_bound() ? bounds.max : Expr(),
            .type = type};
}

// A variable's next value may be anywhere that its slope allows. False if that cannot be written.
bool add_next(const std::string &name, Halide::Type type, const ConstantInterval &slope, RangeClaim &claim) {
    const auto is_small = [&](bool is_defined, int64_t by) {
        return !is_defined || (by != INT64_MIN && type.can_represent(std::abs(by)));
    };
    if (!is_whole(type) || type.is_vector() || !is_small(slope.min_defined, slope.min) ||
        !is_small(slope.max_defined, slope.max)) {
        return false;
    }
    const auto moved = [&](const Expr &from, int64_t by) {
        const Expr step = ir::make_const(type, std::abs(by));
        return by == 0          ? from
               : type.is_bool() ? ir::make_bool(by > 0)
               : by > 0         ? Halide::saturating_add(from, step)
                                : Halide::saturating_sub(from, step);
    };
    const Expr now = ir::Variable::make(type, name);
    HalideInterval has_room;
    HalideInterval next;
    if (slope.min_defined) {
        next.min = moved(now, slope.min);
        has_room.max = slope.min > 0 ? ir::simplify(moved(type.max(), -slope.min)) : has_room.max;
    }
    if (slope.max_defined) {
        next.max = moved(now, slope.max);
        has_room.min = slope.max < 0 ? ir::simplify(moved(type.min(), -slope.max)) : has_room.min;
    }
    claim.around.insert(
        claim.around.end(), {ranged(name, type, has_room), ranged(name + ".next", type, next)});
    return true;
}

} // namespace

RangeClaim slope(const ConstantInterval &answer, const Expr &expr, const std::string &variable,
                 const Names<ConstantInterval> &slopes) {
    RangeClaim claim{printed(answer)};
    if (answer.is_everything() || !expr.defined() || expr.type().is_handle()) {
        return claim;
    }
    std::map<std::string, Expr> next;
    for (const auto &[name, type] : free_variables(expr)) {
        const ConstantInterval *given = slopes.find(name);
        const ConstantInterval own =
            name == variable ? ConstantInterval::single_point(1)
            : given != nullptr
                ? *given
                : ConstantInterval::single_point(0);
        if (own.is_single_point(0)) {
            continue;
        }
        if (own.is_single_point() && type.element_of() == Halide::Int(32) && type.can_represent(own.min)) {
            next[name] = ir::Variable::make(type, name) + static_cast<int>(own.min);
        } else if (add_next(name, type, own, claim)) {
            next[name] = ir::Variable::make(type, name + ".next");
        } else {
            return {claim.answer};
        }
    }
    const Expr after = ir::substitute(next, expr);
    if (is_whole(expr.type()) && expr.type().bits() < 64) {
        claim.expr = wide(after) - wide(expr);
        claim.bounds = as_interval(answer, Halide::Int(64));
    } else {
        // The difference may fit no type, so only its sign is claimed.
        claim.expr = wide(after > expr) - wide(after < expr);
        claim.bounds =
            as_interval(ConstantInterval(answer >= 0 ? 0 : -1, answer <= 0 ? 0 : 1), Halide::Int(64));
    }
    return claim;
}

RangeClaim direction(Monotonic answer, const Expr &expr, const std::string &variable,
                     const Names<ConstantInterval> &slopes) {
    RangeClaim claim = slope(slope_towards(answer), expr, variable, slopes);
    claim.answer = printed(answer);
    return claim;
}

RangeClaim rearranged(const Expr &answer, const Expr &expr, const Names<Expr> &definitions) {
    const auto in_full = [&](const Expr &written) {
        const std::string no_variable;
        return definitions.size() == 0 ? written : Rearranger(no_variable, definitions).expanded(written);
    };
    return {to_string(answer),
            ir::graph_equal(answer, expr) || expr.type().is_handle()
                ? Expr()
                : ir::EQ::make(in_full(answer), in_full(expr)),
            is_true()};
}

RangeClaim inner_interval(const HalideInterval &answer, const Expr &condition, const std::string &variable) {
    return {spelled(answer),
            answer.is_empty() ? Expr() : condition,
            is_true(),
            {ranged(variable, Halide::Int(32), answer)}};
}

RangeClaim outer_interval(const HalideInterval &answer, const Expr &condition, const std::string &variable) {
    Expr is_right = !condition;
    if (answer.is_everything()) {
        is_right = Expr();
    } else if (!answer.is_empty()) {
        const Expr value = ir::Variable::make(Halide::Int(32), variable);
        is_right =
            is_right ||
            (answer.is_bounded() ? answer.min <= value && value <= answer.max
             : answer.has_lower_bound()
                 ? answer.min <= value
                 : value <= answer.max);
    }
    return {spelled(answer), is_right, is_true()};
}

RangeClaim for_all(const Expr &answer, const Expr &condition, const Names<HalideInterval> &scope) {
    return {to_string(answer),
            ir::is_const_zero(answer) || answer.type().is_vector() ? Expr() : condition,
            {answer, ir::const_true()},
            Comparison::given(scope, ir::Evaluate::make(condition))};
}

RangeClaim for_any(const Expr &answer, const Expr &condition, const Names<HalideInterval> &scope) {
    return {to_string(answer),
            ir::is_const_one(answer) || answer.type().is_vector() ? Expr() : condition,
            {ir::const_false(), answer},
            Comparison::given(scope, ir::Evaluate::make(condition))};
}

RangeClaim constants(const ConstantInterval &answer, const Expr &expr, const Names<ConstantInterval> &scope) {
    RangeClaim claim{printed(answer)};
    if (!is_whole(expr.type()) || answer.is_everything() ||
        answer == ConstantInterval::bounds_of_type(expr.type())) {
        return claim;
    }
    const auto fits = [&](bool is_defined, int64_t end) {
        return !is_defined || expr.type().can_represent(end);
    };
    const bool is_in_type = fits(answer.min_defined, answer.min) && fits(answer.max_defined, answer.max);
    claim.expr = is_in_type || expr.type().bits() == 64 ? expr : wide(expr);
    claim.bounds = as_interval(answer, claim.expr.type());
    for (const auto &[name, type] : free_variables(expr)) {
        if (const ConstantInterval *given = is_whole(type) ? scope.find(name) : nullptr) {
            claim.around.push_back(ranged(name, type, as_interval(*given, type)));
        }
    }
    return claim;
}

RangeClaim residue(const ModulusRemainder &answer, const Expr &expr, const Names<ModulusRemainder> &scope) {
    const auto has = [](const Expr &value, const ModulusRemainder &kind) {
        // A uint64 may not fit int64, and no other type need hold the modulus.
        const Expr whole = value.type().bits() == 64 ? value : wide(value);
        const Expr rest = kind.modulus == 0 ? whole : whole % ir::make_const(whole.type(), kind.modulus);
        return rest ==
               ir::make_const(whole.type(),
                              kind.modulus == 0 ? kind.remainder : ir::mod_imp(kind.remainder, kind.modulus));
    };
    RangeClaim claim{printed(answer), {}, is_true()};
    if (answer.modulus == 1 || !is_whole(expr.type()) || expr.type().is_vector()) {
        return claim;
    }
    claim.expr = has(expr, answer);
    for (const auto &[name, type] : free_variables(expr)) {
        if (const ModulusRemainder *given = is_whole(type) && type.is_scalar() ? scope.find(name) : nullptr;
            given != nullptr && given->modulus != 1) {
            claim.expr = !has(ir::Variable::make(type, name), *given) || claim.expr;
        }
    }
    return claim;
}

} // namespace boundsmith::range_claims
