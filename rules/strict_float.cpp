// IEEE arithmetic, which rounds after every step. Its bounds use the same strict operations, so they round
// as the value does.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

const Operator strict_add{{
    .name = "strict_add",
    .syntax = Syntax::intrinsic("strict_add"),
    .signatures = binary(types::floats),
    .meaning = [](Type t, const Num &a, const Num &b) { return rounded(t, a + b); },
    .range = [](Type t, const Range &a, const Range &b) { return round_off(t, sum(a, b)); },
    .bounds = [](Type t, const Interval &a, const Interval &b) { return increasing(strict_add, t, a, b); },
}};

const Operator strict_sub{{
    .name = "strict_sub",
    .syntax = Syntax::intrinsic("strict_sub"),
    .signatures = binary(types::floats),
    .meaning = [](Type t, const Num &a, const Num &b) { return rounded(t, a - b); },
    .range = [](Type t, const Range &a, const Range &b) { return round_off(t, difference(a, b)); },
    .bounds = [](const Interval &a,
                 const Interval &b) { return Bounds{strict_sub.at(a.lo, b.hi), strict_sub.at(a.hi, b.lo)}; },
}};

const Operator strict_mul{{
    .name = "strict_mul",
    .syntax = Syntax::intrinsic("strict_mul"),
    .signatures = binary(types::floats),
    .meaning = [](Type t, const Num &a, const Num &b) { return rounded(t, a * b); },
    .range = [](Type t, const Range &a, const Range &b) { return round_off(t, product(a, b)); },
    .bounds =
        [](const Interval &a, const Interval &b) {
            return corners(bounds_of(a), bounds_of(b), [](const Bound &x, const Bound &y) {
                return strict_mul.at(x, y);
            });
        },
}};

const Operator strict_div{{
    .name = "strict_div",
    .syntax = Syntax::intrinsic("strict_div"),
    .signatures = binary(types::floats),
    .meaning = [](Type t, const Num &a, const Num &b) { return Meaning(rounded(t, a / b), b != 0); },
    .range =
        [](Type t, const Range &a, const Range &b) {
            return holds(b.contains(0)) ? anything(t) : round_off(t, real_quotient(a, b));
        },
    .bounds = [](Type t, const Interval &a, const Interval &b) -> Bounds {
        if (holds(b.is_point())) {
            return corners(bounds_of(a), bounds_of(b), [&](const Bound &x, const Bound &y) {
                return strict_div.assuming(assumptions::finite_floats, t, x, y);
            });
        }
        if (holds(b.range.contains(0))) {
            return {};
        }
        return corners(bounds_of(a), confined(b, b.range), [](const Bound &x, const Bound &y) {
            return strict_div.at(x, y);
        });
    },
}};

// These round nothing, so on finite values they are the ordinary operators.
Operator::Definition
same_as(const Operator &ordinary, std::string name, Type result_or_operand, Site site = Site::here()) {
    Operator::Definition strict = forwarding_to(ordinary, name, site);
    strict.syntax = Syntax::intrinsic(std::move(name));
    strict.signatures = at_each(types::floats, [&](Type t) {
        return Signature(result_or_operand.is_bool() ? types::boolean : t, {t, t});
    });
    return strict;
}

const Operator strict_min{same_as(ops::min, "strict_min", types::real)};
const Operator strict_max{same_as(ops::max, "strict_max", types::real)};
const Operator strict_lt{same_as(ops::lt, "strict_lt", types::boolean)};
const Operator strict_le{same_as(ops::le, "strict_le", types::boolean)};
const Operator strict_eq{same_as(ops::eq, "strict_eq", types::boolean)};

} // namespace
} // namespace boundsmith
