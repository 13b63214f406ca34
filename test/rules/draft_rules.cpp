// Rules with faults of each kind, for the prover to find. Registering them is all that this file does.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"
#include "rules/shift.h"

namespace boundsmith {
namespace {

using types::int32;
using types::uint8;
using Node = Halide::Internal::IRNodeType;

const std::vector<Signature> on_int32{{int32, {int32, int32}}};
const std::vector<Signature> on_uint8{{uint8, {uint8, uint8}}};

// Shifts the lower bound by the least amount, which is wrong for a negative value.
const Operator shift_by_bounds{{
    .name = "draft.shift_left",
    .syntax = Syntax::intrinsic("shift_left"),
    .signatures = on_int32,
    .meaning = [](Type t, const Num &a, const Num &n) { return shifted_left(t, a, n).where(n >= 0); },
    .range =
        [](Type t, const Range &a, const Range &n) {
            const Range amounts = n.within(0, 31);
            return clip(t, in_order(a.lo * pow2(amounts.lo), a.hi * pow2(amounts.hi)));
        },
}};

// The same, mended as in docs/writing-rules.md.
const Operator shift_by_corners{{
    .name = "draft.mended_shift",
    .syntax = Syntax::intrinsic("shift_left"),
    .signatures = on_int32,
    .meaning = [](Type t, const Num &a, const Num &n) { return shifted_left(t, a, n).where(n >= 0); },
    .range = [](Type t, const Range &a,
                const Range &n) { return fit(t, product(a, power_of_two(n.within(0, 31)))); },
}};

// Wrong for one input in 2^64, which no amount of testing would find.
const Operator needle{{
    .name = "draft.needle",
    .syntax = Syntax::node(Node::Max),
    .signatures = {{types::uint64, {types::uint64, types::uint64}}},
    .meaning = [](const Num &a, const Num &b) { return max(a, b); },
    .range =
        [](const Range &a, const Range &b) {
            return holds(a.hi == 0x123456789abcdefULL) ? b : Range{max(a.lo, b.lo), max(a.hi, b.hi)};
        },
}};

// Takes the range of the value for that of its bounds, which may wrap where the value does not.
const Operator bounds_that_wrap{{
    .name = "draft.ends_that_wrap",
    .syntax = Syntax::node(Node::Add),
    .signatures = on_uint8,
    .meaning = [](Type t, const Num &a, const Num &b) { return fitted(t, a + b); },
    .range = [](Type t, const Range &a, const Range &b) { return fit(t, sum(a, b)); },
    .bounds =
        [](Type t, const Interval &a, const Interval &b) {
            return may_wrap(t, sum(a.range, b.range)) ? Bounds{} : increasing(ops::add, t, a, b);
        },
}};

// Right whenever there is a value. But in an empty loop the bound may be zero, and dividing by it traps.
const Operator traps_when_empty{{
    .name = "draft.traps_when_empty",
    .signatures = on_int32,
    .meaning = [](const Num &a, const Num & /*b*/) { return a; },
    .range = [](const Range &a, const Range & /*b*/) { return a; },
    .bounds = [](Type t, const Interval &a, const Interval &b) -> Bounds {
        if (!holds(b.range.lo >= 1 && a.lo.present && b.hi.present && a.lo.range.lo >= 0)) {
            return {};
        }
        Bound lo = a.lo;
        lo.node = Halide::div_round_to_zero(a.lo.expr(), b.hi.expr());
        lo.range = limits(t);
        return {lo, {}};
    },
}};

// Multiplies two varying bounds in int32, with no assumption to cover the overflow.
const Operator product_that_overflows{{
    .name = "draft.product_that_overflows",
    .signatures = on_int32,
    .meaning = [](Type t, const Num &a, const Num &b) { return fitted(t, a * b); },
    .range = [](Type t, const Range &a, const Range &b) { return fit(t, product(a, b)); },
    .bounds =
        [](const Interval &a, const Interval &b) {
            return corners(bounds_of(a), bounds_of(b), [](const Bound &x, const Bound &y) {
                return ops::mul.at(x, y);
            });
        },
}};

const RangeRule vacuous{{
    .name = "draft.vacuous",
    .signatures = on_uint8,
    .meaning = [](const Num &a, const Num &b) { return Meaning(a, a + b < 0); },
    .body = [](const Range & /*a*/, const Range & /*b*/) { return Range::of(7); },
}};

// Follows from its own contract.
const RangeRule circular{{
    .name = "draft.circular",
    .signatures = unary(types::only_integer),
    .meaning = [](const Num &a) { return a; },
    .body = [](const Range &a) { return circular(a); },
}};

const RangeRule bad_helper{{
    .name = "draft.bad_helper",
    .signatures = unary(types::only_integer),
    .meaning = [](const Num &a) { return a + 1; },
    .body = [](const Range &a) { return a; },
}};

// Its own reasoning is right.
const Operator trusts_bad_helper{{
    .name = "draft.trusting",
    .signatures = {{uint8, {uint8}}},
    .meaning = [](Type t, const Num &a) { return wrapped(t, a + 1); },
    .range = [](Type t, const Range &a) { return wrap(t, bad_helper(a)); },
}};

const RangeRule breaks_a_precondition{{
    .name = "draft.breaks_a_precondition",
    .signatures = binary(types::only_integer),
    .meaning = [](const Num &a, const Num &b) { return Meaning(a / b, b >= 1); },
    .body = [](const Range &a, const Range &b) { return positive_quotient(a, b); },
}};

const RangeRule sound{{
    .name = "draft.sound",
    .signatures = unary(types::only_integer),
    .meaning = [](const Num &a) { return a + a; },
    .body = [](const Range &a) { return sum(a, a); },
}};

} // namespace
} // namespace boundsmith
