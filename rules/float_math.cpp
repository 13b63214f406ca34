// Rounding to whole numbers, and the math functions.
#include "rules/bounds.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

Num ceil(const Num &a) {
    return -floor(-a);
}

Num trunc(const Num &a) {
    return choose(a < 0, ceil(a), floor(a));
}

// Halves go to the even neighbour.
Num round(const Num &a) {
    const Num size = abs(a);
    const Num below = floor(size);
    const Cond is_odd = floor(below / 2) * 2 != below;
    const Num whole = choose(size - below > 0.5 || (size - below == 0.5 && is_odd), below + 1, below);
    return choose(a < 0, -whole, whole);
}

Operator::Definition to_whole_number(
    const Operator &self, const Syntax &syntax, Num (*function)(const Num &), Site site = Site::here()) {
    const auto range = [function](Type t, const Range &a) {
        return clip(t, {function(a.lo), function(a.hi)});
    };
    const auto bounds = [&self](Type t, const Interval &a) { return increasing(self, t, a); };
    return {
        .name = syntax.name,
        .syntax = syntax,
        .signatures =
            syntax.form == Syntax::Form::intrinsic ? unary(types::floats) : unary(types::ieee_floats),
        .affine = true,
        .meaning = {function, site},
        .range = {range, site},
        .bounds = {bounds, site}};
}

const Operator floor_op{to_whole_number(floor_op, Syntax::math_function("floor"), floor)};
const Operator ceil_op{to_whole_number(ceil_op, Syntax::math_function("ceil"), ceil)};
const Operator trunc_op{to_whole_number(trunc_op, Syntax::math_function("trunc"), trunc)};
const Operator round_op{to_whole_number(round_op, Syntax::intrinsic("round"), round)};

Num value_of(Type t, Op function, const Num &a) {
    return nearest(t, math(function, a));
}

const Operator sqrt{{
    .name = "sqrt",
    .syntax = Syntax::math_function("sqrt"),
    .signatures = unary(types::ieee_floats),
    .meaning = [](Type t, const Num &a) { return Meaning(value_of(t, Op::sqrt, a), a >= 0); },
    .range =
        [](Type t, const Range &a) {
            const Range domain = a.at_least(0);
            return clip(t, {value_of(t, Op::sqrt, domain.lo), value_of(t, Op::sqrt, domain.hi)});
        },
    .bounds =
        [](Type t, const Interval &a) {
            return Bounds{sqrt.at(greater(a.lo, zero(t))), sqrt.at(greater(a.hi, zero(t)))};
        },
}};

const Operator exp{{
    .name = "exp",
    .syntax = Syntax::math_function("exp"),
    .signatures = unary(types::ieee_floats),
    .meaning = [](Type t, const Num &a) { return value_of(t, Op::exp, a); },
    .range =
        [](Type t, const Range &a) {
            return clip(t, {value_of(t, Op::exp, a.lo), value_of(t, Op::exp, a.hi)}).at_least(0);
        },
    .bounds = [](Type t, const Interval &a) { return increasing(exp, t, a); },
}};

// A bound that is not positive has no logarithm, and stands for the lowest float instead.
const Operator log{{
    .name = "log",
    .syntax = Syntax::math_function("log"),
    .signatures = unary(types::ieee_floats),
    .meaning = [](Type t, const Num &a) { return Meaning(value_of(t, Op::log, a), a > 0); },
    .range =
        [](Type t, const Range &a) {
            const auto of = [&](const Num &bound) {
                return choose(bound > 0, value_of(t, Op::log, bound), anything(t).lo);
            };
            const Num most = of(a.hi);
            return clip(t, {min(of(a.lo), most), most});
        },
    .bounds =
        [](Type t, const Interval &a) {
            const auto of = [&](const Bound &bound) {
                const Bound positive = ops::lt.at(types::boolean, zero(t), bound);
                const Bound logarithm = log.at(either(t, positive, bound, Bound::constant(t, 1.0)));
                Bound guarded = either(t, positive, logarithm, Bound::constant(t, anything(t).lo));
                guarded.affine = false;
                return guarded;
            };
            return Bounds{of(a.lo), of(a.hi)};
        },
}};

Operator::Definition wave(const std::string &name, Op function, Site site = Site::here()) {
    return {.name = name,
            .syntax = Syntax::math_function(name),
            .signatures = unary(types::ieee_floats),
            .meaning = {[function](Type t, const Num &a) { return value_of(t, function, a); }, site},
            .range = {[](const Range & /*a*/) { return Range{-1.0, 1.0}; }, site}};
}

const Operator sin{wave("sin", Op::sin)};
const Operator cos{wave("cos", Op::cos)};

} // namespace
} // namespace boundsmith
