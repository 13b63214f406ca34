#include "src/boxes/box_algebra.h"

#include "rules/boxes.h"
#include "rules/operators.h"
#include "src/bounds/leaves.h"
#include "src/bounds/plain_range.h"
#include "src/bounds/share_through_lets.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using types::boolean;
using types::int32;

Expr both_used(const DeducedBox &a, const DeducedBox &b) {
    return a.used.defined() && b.used.defined() ? ir::And::make(a.used, b.used)
           : a.used.defined()                   ? a.used
                                                : b.used;
}

void require_one_rank(const Box &a, const Box &b) {
    if (a.size() != b.size()) {
        throw Halide::InternalError("boundsmith: boxes of different dimensions cannot be compared\n");
    }
}

bool can_prove(const Expr &claim, const Expr &given) {
    return ir::can_prove(share_through_lets(given.defined() ? !given || claim : claim));
}

Interval exactly(const Expr &expr) {
    return *(
        is_literal(expr) ? literal_interval(expr) : point_interval(expr, anything(from_halide(expr.type()))));
}

Interval span_between(const Expr &lo, const Expr &hi);

// If both bounds apply one operator to one right operand, the span follows from that of their left operands.
template <class Node>
std::optional<Interval> peeled(const Expr &lo, const Expr &hi, const IntervalRule &rule) {
    const auto *first = lo.as<Node>();
    const auto *last = hi.as<Node>();
    if (first == nullptr || last == nullptr || lo.type() != Halide::Int(32) ||
        !ir::graph_equal(first->b, last->b)) {
        return std::nullopt;
    }
    return rule(exactly(first->a), span_between(first->a, last->a), exactly(first->b));
}

Interval span_between(const Expr &lo, const Expr &hi) {
    std::optional<Interval> span = peeled<ir::Min>(lo, hi, box::span_under_min);
    span = span ? span : peeled<ir::Max>(lo, hi, box::span_under_max);
    span = span ? span : peeled<ir::Add>(lo, hi, box::span_after_shift);
    span = span ? span : peeled<ir::Sub>(lo, hi, box::span_after_shift);
    if (span) {
        return *span;
    }
    // The distance between two narrow values need not fit their own type.
    const Halide::Type wide = Halide::Int(Halide::Int(32).can_represent(lo.type()) ? 32 : 64);
    return box::span(exactly(Halide::cast(wide, lo)), exactly(Halide::cast(wide, hi)));
}

// The range rules alone decide it where every bound is a literal.
std::optional<Box> literal_union(const Box &a, const Box &b) {
    static const Signature signature(int32, {int32, int32});
    if (a.used.defined() || b.used.defined() || a.size() != b.size()) {
        return std::nullopt;
    }
    Box both = a;
    for (size_t i = 0; i < a.size(); i++) {
        const std::optional<Range> first = literal_range(a[i]);
        const std::optional<Range> second = literal_range(b[i]);
        if (!first || !second) {
            return std::nullopt;
        }
        both[i].min =
            (ops::min.range_at(signature, *first, *second).lo == first->lo).is_true() ? a[i].min : b[i].min;
        both[i].max =
            (ops::max.range_at(signature, *first, *second).hi == first->hi).is_true() ? a[i].max : b[i].max;
    }
    return both;
}

} // namespace

Box box_union(const Box &a, const Box &b) {
    if (a.empty() || b.empty()) {
        return b.empty() ? a : b;
    }
    if (std::optional<Box> plain = literal_union(a, b)) {
        return *std::move(plain);
    }
    const DeducedBox first = deduced_from(a);
    const DeducedBox second = deduced_from(b);
    return to_box(tidied(merged(first, second), first, second));
}

Box box_intersection(const Box &a, const Box &b) {
    if (a.empty() || b.empty()) {
        return {};
    }
    require_one_rank(a, b);
    const DeducedBox first = deduced_from(a);
    const DeducedBox second = deduced_from(b);
    DeducedBox common{both_used(first, second), {}};
    for (size_t i = 0; i < a.size(); i++) {
        common.dimensions.push_back(
            Deduced::by(box::intersection, int32, first.dimensions[i], second.dimensions[i]));
    }
    return to_box(tidied(std::move(common), first, second));
}

bool boxes_overlap(const Box &a, const Box &b) {
    if (a.empty() != b.empty()) {
        return false;
    }
    require_one_rank(a, b);
    const DeducedBox first = deduced_from(a);
    const DeducedBox second = deduced_from(b);
    Expr possibly = ir::const_true();
    for (size_t i = 0; i < a.size(); i++) {
        possibly = possibly &&
                   Deduced::by(box::overlap, boolean, first.dimensions[i], second.dimensions[i])->hi.expr();
    }
    return !can_prove(!possibly, both_used(first, second));
}

bool provably_contains(const Interval &outer, const Interval &inner, const Expr &given) {
    const Range whole = limits(outer.type);
    const auto at = [&](const Bound &bound, const Num &otherwise) {
        return Interval::point(bound.present.is_true() ? bound : Bound::constant(outer.type, otherwise));
    };
    const Bound surely =
        settled_by(box::contains, boolean, at(outer.lo, whole.lo), inner, at(outer.hi, whole.hi)).lo;
    return surely.is_constant().is_true()
               ? (surely.range.lo == 1).is_true()
               : can_prove(surely.expr(), given);
}

bool provably_at_most(const Bound &a, const Bound &b) {
    const Bound surely = ops::le.at(boolean, a, b);
    return surely.is_constant().is_true()
               ? (surely.range.lo == 1).is_true()
               : can_prove(surely.expr(), Expr());
}

bool box_contains(const Box &outer, const Box &inner) {
    const DeducedBox container = deduced_from(outer);
    const DeducedBox content = deduced_from(inner);
    bool contains = inner.size() <= outer.size() &&
                    (!container.used.defined() || can_prove(container.used, content.used));
    for (size_t i = 0; contains && i < inner.size(); i++) {
        contains = provably_contains(*container.dimensions[i], *content.dimensions[i], content.used);
    }
    return contains;
}

Expr span_of_bounds(const HalideInterval &bounds) {
    if (!bounds.is_bounded()) {
        throw Halide::InternalError("boundsmith: an unbounded interval has no span\n");
    }
    const Interval span = span_between(bounds.min, bounds.max);
    return span.hi.present.is_true() ? span.hi.expr() : make_literal(span.type, span.range.hi);
}

} // namespace boundsmith
