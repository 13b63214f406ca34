// Conversions between types.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

using Node = Halide::Internal::IRNodeType;

std::vector<Signature> between_all_types() {
    return at_each(types::all, types::all, [](Type from, Type to) { return Signature(to, {from}); });
}

bool is_exact(const Signature &s) {
    return s[0].is_float() && (s[0] == s.result || s[0].bits < s.result.bits);
}

Num to_float(const Signature &s, const Num &a) {
    return is_exact(s) ? a : rounded(s.result, a);
}

Range to_float(const Signature &s, const Range &a) {
    return is_exact(s) ? a : clip(s.result, {rounded(s.result, a.lo), rounded(s.result, a.hi)});
}

Range to_whole_numbers(const Range &a) {
    return a.lo.is_real() ? truncated(types::integer, a) : a;
}

Bounds converted_bounds(Type t, const Interval &a) {
    if (t.is_float()) {
        return increasing(ops::cast, t, a);
    }
    return {converted(t, a.lo), converted(t, a.hi)};
}

// An integer wraps, int32 and int64 included, and a bool keeps the low bit. A float is truncated. If it then
// does not fit, that is overflow for int32 and int64; for other types, targets give what they like.
Meaning cast_meaning(const Signature &s, const Num &a) {
    const Type t = s.result;
    if (t.is_float()) {
        return to_float(s, a);
    }
    if (s[0].is_integer()) {
        return wrapped(t, a);
    }
    const Num whole = truncate(a);
    if (t.overflow_is_undefined()) {
        return fitted(t, whole);
    }
    const Range all = limits(t);
    const Cond in_range = all.contains(whole);
    return fitted(t, whole).or_anywhere_in(
        {choose(in_range, whole, all.lo), choose(in_range, whole, all.hi)});
}

Range cast_range(const Signature &s, const Range &a) {
    const Type t = s.result;
    if (t.is_float()) {
        return to_float(s, a);
    }
    if (s[0].is_integer()) {
        return wrap(t, a);
    }
    const Range whole = truncated(types::integer, a);
    return may_wrap(t, whole) ? anything(t) : clip(t, whole);
}

Bounds cast_bounds(Type t, const Interval &a) {
    const bool must_fit = t.is_integer() && !(a.type.is_float() && t.overflow_is_undefined());
    return must_fit && !holds(fits(t, to_whole_numbers(a.range))) ? Bounds{} : converted_bounds(t, a);
}

} // namespace

const Operator ops::cast{{
    .name = "cast",
    .syntax = Syntax::node(Node::Cast),
    .signatures = between_all_types(),
    .affine = true,
    .meaning = cast_meaning,
    .range = cast_range,
    .bounds = cast_bounds,
}};

// A float's limits are its infinities, so to a float this is an ordinary cast.
const Operator ops::saturating_cast{{
    .name = "saturating_cast",
    .syntax = Syntax::intrinsic("saturating_cast"),
    .signatures = between_all_types(),
    .meaning =
        [](const Signature &s, const Num &a) {
            return s.result.is_float() ? to_float(s, a) : saturated(s.result, a.is_real() ? truncate(a) : a);
        },
    .range =
        [](const Signature &s, const Range &a) {
            return s.result.is_float() ? to_float(s, a) : saturate(s.result, to_whole_numbers(a));
        },
    .bounds = [](Type t, const Interval &a) -> Bounds {
        // Not converted(), which lets an affine float bound assume that it fits.
        return t.is_integer() && a.type.is_float()
                   ? increasing(saturating_cast, t, a)
                   : converted_bounds(t, a);
    },
}};

namespace {

// Between integers of one width. Any other reinterpretation is unknown.
const Operator reinterpret{{
    .name = "reinterpret",
    .syntax = Syntax::node(Node::Reinterpret),
    .signatures = at_each(types::integers, [](Type t) { return Signature(t.as_signed(), {t}); }) +
                  at_each(types::integers, [](Type t) { return Signature(t.as_unsigned(), {t}); }),
    .meaning = wrapped,
    .range = [](Type t, const Range &a) { return wrap(t, a); },
    .bounds = cast_bounds,
}};

} // namespace
} // namespace boundsmith
