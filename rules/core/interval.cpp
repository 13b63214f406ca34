#include "rules/core/interval.h"

#include "rules/core/observer.h"
#include "rules/core/syntax.h"

namespace boundsmith {

Expr Bound::expr() const {
    if (node.defined()) {
        return node;
    }
    return range.lo.is_known() ? make_literal(type, range.lo) : observer->stand_in(type, range.lo);
}

Cond same(const Bound &a, const Bound &b) {
    const bool one_node = a.node.defined() && a.node.same_as(b.node);
    if (one_node || a.present.is_false() || b.present.is_false()) {
        return a.present && b.present;
    }
    const Cond equal_constants = a.range.is_single() && b.range.is_single() && a.range.lo == b.range.lo;
    const Cond shared = observer == nullptr ? false : observer->may_share_a_node(a, b);
    return a.present && b.present && (shared || equal_constants);
}

} // namespace boundsmith
