#include "rules/windows.h"

#include "rules/core/rewrite.h"

namespace boundsmith::window {
namespace {

namespace ir = Halide::Internal;

// NOLINTBEGIN(readability-identifier-naming): these are read as algebra.
const Expr x = Rewrite::wildcard(Rewrite::Role::varying, 'x');
const Expr a = Rewrite::wildcard(Rewrite::Role::invariant, 'a');
const Expr b = Rewrite::wildcard(Rewrite::Role::invariant, 'b');
const Expr n = Rewrite::wildcard(Rewrite::Role::invariant, 'n');
// NOLINTEND(readability-identifier-naming)

// Each pattern says which points x are wanted.
const Rewrite above("window.rising.past", x > a, x >= a + 1);
const Rewrite below("window.falling.past", x < a, x <= a - 1);
const Rewrite above_both("window.rising.within", x >= a && x >= b, x >= Halide::max(a, b));
const Rewrite below_both("window.falling.within", x <= a && x <= b, x <= Halide::min(a, b));
const Rewrite or_near_the_lead("window.rising.widened", x >= a || x + n > b, x >= Halide::min(a, b - n + 1));

template <class... Operands>
Expr end_by(const Rewrite &rule, const Operands &...operands) {
    const Expr test = rule.apply(std::array{x, operands...});
    return test.as<ir::GE>() != nullptr ? test.as<ir::GE>()->b : test.as<ir::LE>()->b;
}

} // namespace

Expr past(Way way, const Expr &reached) {
    return end_by(way == Way::rising ? above : below, reached);
}

Expr within(Way way, const Expr &end, const Expr &other) {
    return end_by(way == Way::rising ? above_both : below_both, end, other);
}

Expr widened(const Expr &end, const Expr &lead, const Expr &count) {
    return end_by(or_near_the_lead, end, count, lead);
}

} // namespace boundsmith::window
