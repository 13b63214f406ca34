#include "src/bounds/deduced.h"

#include "rules/boxes.h"
#include "src/bounds/share_through_lets.h"
#include "src/ir/operation.h"

namespace boundsmith {

namespace ir = Halide::Internal;

namespace {

Expr limited_inside_casts(const Expr &expr) {
    const bool is_limit = expr.as<ir::Min>() != nullptr || expr.as<ir::Max>() != nullptr;
    if (!is_limit && expr.as<ir::Add>() == nullptr && expr.as<ir::Sub>() == nullptr) {
        return expr;
    }
    std::array<Expr, 2> operands;
    size_t count = 0;
    bool has_changed = false;
    for_each_child(expr, [&](const Expr &child) {
        has_changed |= !(operands.at(count++) = limited_inside_casts(child)).same_as(child);
    });
    const ir::Call *cast =
        is_limit ? ir::Call::as_intrinsic(operands[0], {ir::Call::saturating_cast}) : nullptr;
    const std::optional<int64_t> limit = cast != nullptr ? ir::as_const_int(operands[1]) : std::nullopt;
    if (limit && cast->args[0].type().is_int_or_uint() && cast->args[0].type().can_represent(*limit)) {
        const Expr &wide = cast->args[0];
        const Expr inside = ir::make_const(wide.type(), *limit);
        return with_children(
            cast, {expr.as<ir::Min>() != nullptr ? ir::Min::make(wide, inside) : ir::Max::make(wide, inside)},
            1);
    }
    return has_changed ? with_children(expr, {operands[0], operands[1]}, 1) : expr;
}

} // namespace

Bound simplified(Bound bound) {
    if (!bound.is_symbolic().is_true() || is_no_larger_than(bound.node, 1)) {
        return bound;
    }
    const Expr simple = ir::simplify(share_through_lets(bound.node));
    if (ir::is_signed_integer_overflow(simple)) {
        return Bound::missing(bound.type);
    }
    const std::optional<Num> literal = literal_value(simple);
    if (literal && bound.range.contains(*literal).is_true()) {
        return Bound::constant(bound.type, *literal);
    }
    bound.node = simple;
    return bound;
}

Deduced Deduced::without_bounds() const {
    const Type type = interval_.type;
    return Deduced({type, Bound::missing(type), Bound::missing(type), interval_.range});
}

Deduced Deduced::with_only(bool lower, bool upper) const {
    Interval kept = Interval::unknown(interval_.type);
    kept.lo = lower ? interval_.lo : kept.lo;
    kept.hi = upper ? interval_.hi : kept.hi;
    return Deduced(kept.type.is_opaque() ? kept : settle(kept));
}

Deduced Deduced::simplified(bool lower, bool upper) const {
    Interval simple = interval_;
    simple.lo = lower ? boundsmith::simplified(simple.lo) : simple.lo;
    simple.hi =
        interval_.is_point().is_true() ? simple.lo
        : upper                        ? boundsmith::simplified(simple.hi)
                                       : simple.hi;
    return Deduced(std::move(simple));
}

Deduced Deduced::unified() const {
    constexpr size_t largest_compared = 80;
    const Expr &lo = interval_.lo.node;
    const Expr &hi = interval_.hi.node;
    const bool are_alike =
        lo.defined() && hi.defined() && !lo.same_as(hi) && is_no_larger_than(lo, largest_compared) &&
        ir::equal(lo, hi);
    return are_alike ? Deduced(Interval::point(interval_.lo)) : *this;
}

Deduced Deduced::sharing_with(const Deduced &other) const {
    Interval shared = interval_;
    for (const auto bound : {&Interval::lo, &Interval::hi}) {
        const Bound &theirs = (*other).*bound;
        if (theirs.node.defined() && (shared.*bound).node.defined() &&
            ir::graph_equal(theirs.node, (shared.*bound).node)) {
            shared.*bound = theirs;
        }
    }
    return Deduced(std::move(shared));
}

Deduced Deduced::with_limits_inside_casts() const {
    constexpr size_t largest_searched = 256;
    Interval moved = interval_;
    for (Bound *bound : {&moved.lo, &moved.hi}) {
        if (bound == &moved.hi && interval_.is_point().is_true()) {
            moved.hi = moved.lo;
        } else if (bound->node.defined() && is_no_larger_than(bound->node, largest_searched)) {
            bound->node = limited_inside_casts(bound->node);
        }
    }
    return Deduced(std::move(moved));
}

Deduced Deduced::within(const Deduced &limit, const ir::Call *tag) const {
    const auto tagged = [&](Bound bound, const Bound &limiting) {
        if (tag != nullptr && (bound.present && limiting.present).is_true()) {
            bound.node = ir::Call::make(to_halide(bound.type), tag->name, {bound.expr()}, tag->call_type);
        }
        return bound;
    };
    const Interval &old = interval_;
    const Interval marked{old.type, tagged(old.lo, limit->lo), tagged(old.hi, limit->hi), old.range};
    Interval cut = settled_by(box::intersection, old.type, marked, *limit);
    for (const auto bound : {&Interval::lo, &Interval::hi}) {
        if ((cut.*bound).node.defined() && (cut.*bound).node.same_as((marked.*bound).node)) {
            cut.*bound = old.*bound;
        }
    }
    return Deduced(std::move(cut));
}

} // namespace boundsmith
