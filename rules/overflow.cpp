#include "rules/overflow.h"

namespace boundsmith {
namespace {

std::vector<Signature> from_ideal(std::span<const Type> results) {
    return at_each(results, [](Type t) {
        return Signature(t, {t.is_float() ? types::real : types::integer});
    });
}

} // namespace

// The bounds stay in order if they wrap by the same amount.
const RangeRule wrap{{
    .name = "overflow.wrap",
    .signatures = from_ideal(types::integers_and_bool),
    .meaning = wrapped,
    .body =
        [](Type t, const Range &a) {
            const Range bounds{wrapped(t, a.lo), wrapped(t, a.hi)};
            return holds(a.lo - bounds.lo == a.hi - bounds.hi) ? bounds : anything(t);
        },
}};

Num saturated(Type type, const Num &ideal) {
    const Range whole = limits(type);
    return clamp(ideal, whole.lo, whole.hi);
}

const RangeRule saturate{{
    .name = "overflow.saturate",
    .signatures = from_ideal(types::integers_and_bool),
    .meaning = saturated,
    .body = [](Type t, const Range &a) { return a.within(limits(t)); },
}};

Range clip(Type type, const Range &range) {
    const Range whole = anything(type);
    if (type.is_float()) {
        // Written so that a NaN, the sum of two opposite infinities, becomes a missing bound too.
        return {choose(range.lo > whole.lo, min(range.lo, whole.hi), whole.lo),
                choose(range.hi < whole.hi, max(range.hi, whole.lo), whole.hi)};
    }
    const auto cut = [&](const Num &bound) {
        return choose(bound < whole.lo, whole.lo, choose(bound > whole.hi, whole.hi, bound));
    };
    return {cut(range.lo), cut(range.hi)};
}

const RangeRule round_off{{
    .name = "overflow.round_off",
    .signatures = from_ideal(types::floats),
    .meaning = rounded,
    .body = [](Type t, const Range &a) { return clip(t, {rounded(t, a.lo), rounded(t, a.hi)}); },
}};

Meaning fitted(Type type, const Num &ideal) {
    if (type.is_float()) {
        return nearest(type, ideal);
    }
    return type.wraps() ? Meaning(wrapped(type, ideal)) : Meaning(ideal, limits(type).contains(ideal));
}

const RangeRule fit{{
    .name = "overflow.fit",
    .signatures = from_ideal(types::all),
    .meaning = fitted,
    .body =
        [](Type t, const Range &a) {
            if (t.is_float()) {
                return clip(t, {nearest(t, a.lo), nearest(t, a.hi)});
            }
            return t.wraps() ? wrap(t, a) : clip(t, a);
        },
}};

bool may_wrap(Type type, const Range &ideal, Site site) {
    return type.wraps() && !holds(fits(type, ideal), site);
}

} // namespace boundsmith
