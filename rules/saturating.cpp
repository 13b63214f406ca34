#include "rules/saturating.h"

#include "rules/bounds.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

using types::boolean;
using types::int32;
using types::uint32;

std::vector<Signature> of_two(Type type) {
    return {{type, {type, type}}};
}

Num sign_bit() {
    return pow2(31);
}

const BoundRule capped_product{{
    .name = "end32.capped_product",
    .signatures = of_two(uint32),
    .meaning = [](const Num &a, const Num &b) { return min(a * b, sign_bit()); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            const Bound cap = Bound::constant(t, sign_bit());
            const Bound most = ops::div.at(cap, greater(b, Bound::constant(t, 1)));
            const Bound capped = either(t, ops::le.at(boolean, a, most), ops::mul.at(a, b), cap);
            return either(t, ops::eq.at(boolean, b, zero(t)), zero(t), capped);
        },
}};

} // namespace

const BoundRule in_32_bits::sum{{
    .name = "end32.sum",
    .signatures = of_two(int32),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a + b); },
    .body = [](const Bound &a, const Bound &b) { return ops::saturating_add.at(a, b); },
}};

const BoundRule in_32_bits::difference{{
    .name = "end32.difference",
    .signatures = of_two(int32),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a - b); },
    .body = [](const Bound &a, const Bound &b) { return ops::saturating_sub.at(a, b); },
}};

const BoundRule in_32_bits::product{{
    .name = "end32.product",
    .signatures = of_two(int32),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a * b); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            const Bound size_of_a = ops::abs.at(uint32, a);
            const Bound size = capped_product(size_of_a, ops::abs.at(uint32, b));
            const Bound most = Bound::constant(uint32, limits(t).hi);
            const Bound upward = ops::cast.at(t, lesser(size, most));
            const Bound downward =
                either(t, ops::le.at(boolean, size, most), ops::sub.at(zero(t), upward),
                       Bound::constant(t, limits(t).lo));
            // Choices, and no logic: Halide's Vulkan back bound has no literal for a truth value.
            const auto by_sign = [&](const Bound &of, const Bound &below_zero, const Bound &otherwise) {
                return either(t, ops::lt.at(boolean, of, zero(t)), below_zero, otherwise);
            };
            const Bound if_a_is_negative = by_sign(b, upward, downward);
            return by_sign(a, if_a_is_negative, by_sign(b, downward, upward));
        },
}};

// Only the most negative value over -1 overflows.
const BoundRule in_32_bits::quotient{{
    .name = "end32.quotient",
    .signatures = of_two(int32),
    .meaning = [](Type t, const Num &a, const Num &b) { return saturated(t, a / b); },
    .body =
        [](Type t, const Bound &a, const Bound &b) {
            const Bound negates = ops::eq.at(boolean, b, Bound::constant(t, -1));
            const Bound lifted = greater(a, Bound::constant(t, limits(t).lo + 1));
            return ops::div.at(either(t, negates, lifted, a), b);
        },
}};

} // namespace boundsmith
