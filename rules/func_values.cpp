#include "rules/func_values.h"

#include "rules/bounds.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {
namespace {

std::vector<Signature> ternary() {
    return at_each(types::all, [](Type t) { return Signature(t, {t, t, t}); });
}

} // namespace

const IntervalRule values::bind{{
    .name = "values.bind",
    .signatures = ternary(),
    .meaning =
        [](const Num &lower, const Num &upper, const Num &a) { return Meaning(a, lower <= a && a <= upper); },
    .body =
        [](Type t, const Interval &lower, const Interval &upper, const Interval &a) {
            const Range range = a.range.at_most(upper.range.hi).at_least(lower.range.lo);
            return Interval{t, holds(lower.lo.present) ? lower.lo : a.lo,
                            holds(upper.hi.present) ? upper.hi : a.hi, range};
        },
}};

const IntervalRule values::merge{{
    .name = "values.merge",
    .signatures = at_each(types::all, [](Type t) { return Signature(t, {types::boolean, t, t}); }),
    .meaning =
        [](const Num &c, const Num &special, const Num &general) { return choose(c == 1, special, general); },
    .body = [](Type t, const Interval &c, const Interval &special,
               const Interval &general) { return ops::select(t, c, special, general); },
}};

const IntervalRule values::fall_back{{
    .name = "values.fall_back",
    .signatures = unary(types::all),
    .meaning = [](const Num &a) { return a; },
    .body =
        [](Type t, const Interval &a) { return Interval{t, Bound::missing(t), Bound::missing(t), a.range}; },
}};

const IntervalRule values::maybe_add{{
    .name = "values.maybe_add",
    .signatures = at_each(types::all, [](Type t) { return Signature(t, {types::boolean, t, t}); }),
    .meaning =
        [](Type t, const Num &added, const Num &a, const Num &term) {
            const Meaning sum = fitted(t, a + term);
            return Meaning(choose(added == 1, sum.value, a), added == 0 || sum.defined);
        },
    .body =
        [](Type t, const Interval &added, const Interval &a, const Interval &term) {
            const Interval sum = ops::add(t, a, term);
            return ops::select(t, added, sum, a);
        },
}};

// A value that lies inside is left alone, and any other becomes one of the two bounds.
const BoundRule values::clamp{{
    .name = "values.clamp",
    .signatures = ternary(),
    .meaning =
        [](const Num &lower, const Num &read, const Num &upper) {
            return choose(
                lower <= read && read <= upper, read, choose(read < lower || upper < lower, lower, upper));
        },
    .body = [](const Bound &lower, const Bound &read,
               const Bound &upper) { return greater(lesser(read, upper), lower); },
}};

} // namespace boundsmith
