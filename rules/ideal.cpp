#include "rules/ideal.h"

namespace boundsmith {

const RangeRule sum{{
    .name = "ideal.sum",
    .signatures = binary(types::ideal),
    .meaning = [](const Num &a, const Num &b) { return a + b; },
    .body = [](const Range &a, const Range &b) { return Range{a.lo + b.lo, a.hi + b.hi}; },
}};

const RangeRule difference{{
    .name = "ideal.difference",
    .signatures = binary(types::ideal),
    .meaning = [](const Num &a, const Num &b) { return a - b; },
    .body = [](const Range &a, const Range &b) { return Range{a.lo - b.hi, a.hi - b.lo}; },
}};

const RangeRule negated{{
    .name = "ideal.negated",
    .signatures = unary(types::only_integer),
    .meaning = [](const Num &a) { return -a; },
    .body = [](const Range &a) { return Range{-a.hi, -a.lo}; },
}};

const RangeRule product{{
    .name = "ideal.product",
    .signatures = binary(types::ideal),
    .meaning = [](const Num &a, const Num &b) { return a * b; },
    .body = [](const Range &a, const Range &b) { return corners(a, b, std::multiplies<>()); },
}};

const RangeRule magnitude{{
    .name = "ideal.magnitude",
    .signatures = unary(types::ideal),
    .meaning = [](const Num &a) { return abs(a); },
    .body = [](const Range &a) { return Range{max(max(a.lo, -a.hi), 0), max(-a.lo, a.hi)}; },
}};

const RangeRule power_of_two{{
    .name = "ideal.power_of_two",
    .signatures = unary(types::only_integer),
    .meaning = [](const Num &n) { return pow2(n); },
    .body = [](const Range &n) { return Range{pow2(n.lo), pow2(n.hi)}; },
}};

const RangeRule positive_quotient{{
    .name = "ideal.positive_quotient",
    .signatures = binary(types::only_integer),
    .precondition = [](const Range & /*a*/, const Range &b) { return b.lo >= 1; },
    .meaning = [](const Num &a, const Num &b) { return a / b; },
    .body =
        [](const Range &a, const Range &b) {
            return Range{a.lo / choose(a.lo < 0, b.lo, b.hi), a.hi / choose(a.hi < 0, b.hi, b.lo)};
        },
}};

// a / -b is -(a / b), since the remainder is never negative.
const RangeRule nonzero_quotient{{
    .name = "ideal.nonzero_quotient",
    .signatures = binary(types::only_integer),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a / b, b != 0); },
    .body =
        [](const Range &a, const Range &b) {
            const auto by_negative = [&](const Range &d) {
                return negated(positive_quotient(a, negated(d)));
            };
            if (holds(b.lo < 0 && b.hi <= 0)) {
                return by_negative(b.at_most(-1));
            }
            return by_sign(b, by_negative, [&](const Range &d) {
                return positive_quotient(a, d.at_least(1));
            });
        },
}};

namespace {

// Exact when every quotient is the same.
const RangeRule positive_remainder{{
    .name = "ideal.positive_remainder",
    .signatures = binary(types::only_integer),
    .precondition = [](const Range & /*a*/, const Range &b) { return b.lo >= 1; },
    .meaning = [](const Num &a, const Num &b) { return a % b; },
    .body = [](const Range &a, const Range &b) { return difference(a, product(b, positive_quotient(a, b))); },
}};

} // namespace

// a % b is a % |b|. It is below |b|, and no more than an a that is not negative.
const RangeRule modulo{{
    .name = "ideal.modulo",
    .signatures = binary(types::only_integer),
    .meaning = [](const Num &a, const Num &b) { return a % b; },
    .body =
        [](const Range &a, const Range &b) {
            const Range size = magnitude(b).at_least(1);
            const Num most = choose(a.lo >= 0, min(a.hi, size.hi - 1), size.hi - 1);
            const Range nonzero = positive_remainder(a, size).within(0, most);
            return Range{choose(b.contains(0), 0, nonzero.lo), nonzero.hi};
        },
}};

const RangeRule real_quotient{{
    .name = "ideal.real_quotient",
    .signatures = binary(types::only_real),
    .precondition = [](const Range & /*a*/, const Range &b) { return !b.contains(0); },
    .meaning = [](const Num &a, const Num &b) { return a / b; },
    .body =
        [](const Range &a, const Range &b) {
            const Range quotients = corners(a, b, std::divides<>());
            // A divisor with a missing bound takes the quotient all the way to zero.
            return holds(is_open(b.lo) || is_open(b.hi)) ? hull(quotients, Range::of(0)) : quotients;
        },
}};

Num truncate(const Num &real) {
    // Beyond every integer type, and well within a Wide.
    const double far = 0x1p65;
    const Num near =
        choose(real < -far, Num(-far).with_open(true), choose(real > far, Num(far).with_open(true), real));
    return choose(near < 0, -to_integer(-near), to_integer(near));
}

const RangeRule truncated{{
    .name = "ideal.truncated",
    .signatures = {{types::integer, {types::real}}},
    .meaning = truncate,
    .body = [](const Range &a) { return Range{truncate(a.lo), truncate(a.hi)}; },
}};

} // namespace boundsmith
