// Linear interpolation between two values.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

constexpr std::array lerp_values{
    types::boolean, types::int8,    types::int16,    types::int32,   types::uint8,  types::uint16,
    types::uint32,  types::float16, types::bfloat16, types::float32, types::float64};
constexpr std::array lerp_weights{
    types::boolean, types::uint8,    types::uint16,  types::uint32, types::uint64,
    types::float16, types::bfloat16, types::float32, types::float64};

// a * (full - w) + b * w, over a weight between 0 and full.
Num blend(const Num &a, const Num &b, const Num &weight, const Num &full) {
    return a * (full - weight) + b * weight;
}

// A blend rises with both values, and is linear in the weight.
const RangeRule blended{{
    .name = "lerp.blended",
    .signatures =
        at_each(types::widenable,
                [](Type t) { return Signature(t, {types::integer, types::integer, types::integer}); }),
    .precondition = [](Type t, const Range &a, const Range &b,
                       const Range &w) { return fits(t, a) && fits(t, b) && fits(t.as_unsigned(), w); },
    .meaning =
        [](Type t, const Num &a, const Num &b, const Num &w) {
            const Num full = limits(t.as_unsigned()).hi;
            return (blend(a, b, w, full) + full / 2) / full;
        },
    .body =
        [](Type t, const Range &a, const Range &b, const Range &w) {
            const Num full = limits(t.as_unsigned()).hi;
            const Num least = blend(a.lo, b.lo, choose(a.lo <= b.lo, w.lo, w.hi), full);
            const Num most = blend(a.hi, b.hi, choose(a.hi <= b.hi, w.hi, w.lo), full);
            return Range{(least + full / 2) / full, (most + full / 2) / full};
        },
}};

// Whether an integer weight is brought to the values' width by an exact factor. Halide's factor for a 64-bit
// weight is cut short, and a float weight is rounded on the way.
bool weight_is_exact(const Signature &s) {
    return s[2].is_integer() && s[2].bits <= 32;
}

Num weight_factor(const Signature &s) {
    const Num values = limits(s.result.as_unsigned()).hi;
    const Num weights = limits(s[2]).hi;
    return max(values, weights) / min(values, weights);
}

Num unit_weight(Type type, const Num &w) {
    return type.is_float() ? w : w / to_real(limits(type).hi);
}

// An unsigned weight's full scale means 1. Floats extrapolate. Integers are rounded, and a float weight
// outside [0, 1] is undefined for them. A bool is the second value when the weight is over a half.
Meaning lerp_meaning(const Signature &s, const Num &a, const Num &b, const Num &w) {
    const Type t = s.result;
    if (t.is_float()) {
        return nearest(t, blend(a, b, unit_weight(s[2], w), 1));
    }
    const Cond defined = !s[2].is_float() || (0 <= w && w <= 1);
    if (t.is_bool()) {
        return {choose(s[2].is_float() ? w > 0.5 : w > limits(s[2]).hi / 2, b, a), defined};
    }
    const Num full = limits(t.as_unsigned()).hi;
    const auto at = [&](const Num &weight) {
        return blended.meaning({t, {}}, std::array{a, b, weight}).value;
    };
    if (weight_is_exact(s)) {
        return at(s[2].bits <= t.bits ? w * weight_factor(s) : w / weight_factor(s));
    }
    const Num weight = s[2].is_float() ? to_integer(clamp(w, 0, 1) * full) : w / weight_factor(s);
    return Meaning(at(weight), defined).or_anywhere_in({min(a, b), max(a, b)});
}

Cond stays_between(const Signature &s, const Range &w) {
    return !s.result.is_float() || !s[2].is_float() || Range{0, 1}.contains(w);
}

Range lerp_range(const Signature &s, const Range &a, const Range &b, const Range &w) {
    const Type t = s.result;
    if (t.is_bool()) {
        const Num half = s[2].is_float() ? Num(0.5) : limits(s[2]).hi / 2;
        if (holds(w.hi <= half)) {
            return a;
        }
        return holds(w.lo > half) ? b : hull(a, b);
    }
    if (t.is_integer() && weight_is_exact(s)) {
        const Range factor = Range::of(weight_factor(s));
        const Range weight = s[2].bits <= t.bits ? product(w, factor) : positive_quotient(w, factor);
        return blended(t, a, b, weight.within(limits(t.as_unsigned())));
    }
    if (holds(stays_between(s, w))) {
        return hull(a, b);
    }
    const Range of_a = product(a, difference(Range::of(1.0), w));
    return fit(t, sum(of_a, product(b, w)));
}

const Operator lerp{{
    .name = "lerp",
    .syntax = Syntax::intrinsic("lerp"),
    .signatures =
        at_each(lerp_values, lerp_weights, [](Type t, Type weight) { return Signature(t, {t, t, weight}); }),
    .meaning = lerp_meaning,
    .range = lerp_range,
    .bounds =
        [](const Signature &s, const Interval &a, const Interval &b, const Interval &w) {
            return holds(stays_between(s, w.range)) ? hull(bounds_of(a), bounds_of(b)) : Bounds{};
        },
}};

} // namespace
} // namespace boundsmith
