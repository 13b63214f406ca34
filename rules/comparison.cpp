// Comparisons and logic. A bool is 0 or 1, so its lower bound implies it, and it implies its upper bound.
#include "rules/bounds.h"
#include "rules/operators.h"

namespace boundsmith {
namespace {

using Node = Halide::Internal::IRNodeType;
using types::boolean;

std::vector<Signature> comparing(std::span<const Type> operands) {
    return at_each(operands, [](Type t) { return Signature(boolean, {t, t}); });
}

Range between(Cond surely, Cond possibly) {
    return {as_number(surely), as_number(possibly)};
}

// a < b or a <= b, as `op` says: it is surely true if it holds of a's top and b's bottom.
Bounds ordering_bounds(const Operator &op, const Interval &a, const Interval &b) {
    return {op.at(boolean, a.hi, b.lo), op.at(boolean, a.lo, b.hi)};
}

Cond overlap(const Range &a, const Range &b) {
    return a.lo <= b.hi && b.lo <= a.hi;
}

Cond surely_equal(const Range &a, const Range &b) {
    return a.hi <= b.lo && b.hi <= a.lo;
}

} // namespace

const Operator ops::lt{{
    .name = "lt",
    .syntax = Syntax::node(Node::LT),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a < b); },
    .range = [](const Range &a, const Range &b) { return between(a.hi < b.lo, a.lo < b.hi); },
    .bounds = [](const Interval &a, const Interval &b) { return ordering_bounds(lt, a, b); },
}};

const Operator ops::le{{
    .name = "le",
    .syntax = Syntax::node(Node::LE),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a <= b); },
    .range = [](const Range &a, const Range &b) { return between(a.hi <= b.lo, a.lo <= b.hi); },
    .bounds = [](const Interval &a, const Interval &b) { return ordering_bounds(le, a, b); },
}};

const Operator ops::eq{{
    .name = "eq",
    .syntax = Syntax::node(Node::EQ),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a == b); },
    .range = [](const Range &a, const Range &b) { return between(surely_equal(a, b), overlap(a, b)); },
    .bounds =
        [](const Interval &a, const Interval &b) {
            const Bound reaches_down = le.at(boolean, a.lo, b.hi);
            return Bounds{{}, tightest_upper(reaches_down, le.at(boolean, b.lo, a.hi))};
        },
}};

const Operator ops::logical_and{{
    .name = "and",
    .syntax = Syntax::node(Node::And),
    .signatures = binary(types::only_bool),
    .meaning = [](const Num &a, const Num &b) { return as_number(a == 1 && b == 1); },
    .range = [](const Range &a, const Range &b) { return between(a.lo + b.lo == 2, a.hi + b.hi == 2); },
    .bounds =
        [](const Interval &a, const Interval &b) { return Bounds{lesser(a.lo, b.lo), lesser(a.hi, b.hi)}; },
}};

const Operator ops::logical_or{{
    .name = "or",
    .syntax = Syntax::node(Node::Or),
    .signatures = binary(types::only_bool),
    .meaning = [](const Num &a, const Num &b) { return as_number(a == 1 || b == 1); },
    .range = [](const Range &a, const Range &b) { return between(a.lo + b.lo > 0, a.hi + b.hi > 0); },
    .bounds =
        [](const Interval &a, const Interval &b) { return Bounds{greater(a.lo, b.lo), greater(a.hi, b.hi)}; },
}};

namespace {

const Operator gt{{
    .name = "gt",
    .syntax = Syntax::node(Node::GT),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a > b); },
    .range = [](const Range &a, const Range &b) { return between(a.lo > b.hi, a.hi > b.lo); },
    .bounds = [](const Interval &a, const Interval &b) { return ordering_bounds(ops::lt, b, a); },
}};

const Operator ge{{
    .name = "ge",
    .syntax = Syntax::node(Node::GE),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a >= b); },
    .range = [](const Range &a, const Range &b) { return between(a.lo >= b.hi, a.hi >= b.lo); },
    .bounds = [](const Interval &a, const Interval &b) { return ordering_bounds(ops::le, b, a); },
}};

const Operator ne{{
    .name = "ne",
    .syntax = Syntax::node(Node::NE),
    .signatures = comparing(types::all),
    .meaning = [](const Num &a, const Num &b) { return as_number(a != b); },
    .range = [](const Range &a, const Range &b) { return between(!overlap(a, b), !surely_equal(a, b)); },
    .bounds =
        [](const Interval &a, const Interval &b) {
            const Bound below = ops::lt.at(boolean, a.hi, b.lo);
            return Bounds{tightest_lower(below, ops::lt.at(boolean, b.hi, a.lo)), {}};
        },
}};

const Operator logical_not{{
    .name = "not",
    .syntax = Syntax::node(Node::Not),
    .signatures = unary(types::only_bool),
    .meaning = [](const Num &a) { return as_number(a == 0); },
    .range = [](const Range &a) { return between(a.hi == 0, a.lo == 0); },
    .bounds = [](const Interval &a) { return Bounds{logical_not.at(a.hi), logical_not.at(a.lo)}; },
}};

} // namespace
} // namespace boundsmith
