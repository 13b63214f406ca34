#include "verifier/eval/sampler.h"

namespace boundsmith {

Num Sampler::number(Type type) {
    if (type.is_float()) {
        return rounded(type, around_zero(one_in(2) ? 12 : 1200) / 4.0);
    }
    if (type.is_ideal()) {
        return number(types::integers.at(below(types::integers.size())));
    }
    switch (below(4)) {
    case 0: {
        const Num small = around_zero(9);
        return wrapped(type, type.is_signed() ? small : abs(small));
    }
    case 1: {
        const Num power = pow2(below(type.bits));
        const Num near = power + around_zero(1);
        return wrapped(type, type.is_signed() && one_in(2) ? -near : near);
    }
    case 2: {
        const Range whole = limits(type);
        const Num inward = below(3);
        return wrapped(type, one_in(2) ? whole.lo + inward : whole.hi - inward);
    }
    default:
        return wrapped(type, engine_());
    }
}

Range Sampler::range(Type type) {
    const Num a = number(type);
    const Num b = number(type);
    return {min(a, b), max(a, b)};
}

Num Sampler::inside(Type type, const Range &range) {
    const uint64_t kind = below(4);
    if (kind < 2) {
        return (kind == 0 ? range.lo : range.hi).with_open(false);
    }
    const Num wanted =
        kind == 2 || type.is_float() ? number(type) : range.lo + Num(engine_()) % (range.hi - range.lo + 1);
    return clamp(wanted, range.lo, range.hi).with_open(false);
}

} // namespace boundsmith
