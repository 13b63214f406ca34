#include "src/bounds/leaves.h"

#include "rules/idioms.h"
#include "src/bounds/plain_range.h"
#include "src/bounds/walker.h"

#include <cmath>

namespace boundsmith {

struct Leaf {
    static Deduced of(Interval interval) { return Deduced(std::move(interval)); }
};

namespace {

namespace ir = Halide::Internal;

Range constant_range(const Expr &expr) {
    static const ir::FuncValueBounds no_funcs;
    const auto of_leaf = [](const Expr &leaf) {
        const auto *variable = leaf.as<ir::Variable>();
        return variable != nullptr ? std::optional(declared_range(*variable)) : std::nullopt;
    };
    if (const std::optional<Range> range = plain_range(expr, of_leaf)) {
        return *range;
    }
    return Walker(IntervalScope::empty_scope(), no_funcs, {.constant_mode = true, .firm = true})
        .bound(expr)
        .interval->range;
}

Interval settled(const Interval &interval) {
    return interval.type.is_opaque() ? interval : settle(interval);
}

Bound given_bound(Halide::Type type, const Expr &given) {
    const Type lane = from_halide(type);
    if (given.type().is_vector()) {
        return Bound::missing(lane);
    }
    const Expr expr = given.type() == type ? given : ir::Cast::make(type, given);
    if (is_literal(expr)) {
        const Bound literal = literal_interval(expr)->lo;
        // An infinite float is no bound at all.
        return literal.node.defined() ? literal : Bound::missing(lane);
    }
    return {lane, true, true, constant_range(expr), expr};
}

} // namespace

bool is_literal(const Expr &expr) {
    const ir::IRNodeType kind = expr.node_type();
    return kind == ir::IRNodeType::IntImm || kind == ir::IRNodeType::UIntImm ||
           kind == ir::IRNodeType::FloatImm || kind == ir::IRNodeType::StringImm;
}

Deduced literal_interval(const Expr &literal) {
    const Type type = from_halide(literal.type());
    const std::optional<Num> value = literal_value(literal);
    if (!value) {
        return point_interval(literal, anything(type));
    }
    if (!type.is_float() || std::isfinite(value->real())) {
        return point_interval(literal, Range::of(*value));
    }
    // An infinity lies beyond the last finite float, so it has a bound on one side only. A NaN has none.
    Interval beyond = Interval::unknown(type);
    if (!std::isnan(value->real())) {
        beyond.range = Range::of(value->real() > 0 ? beyond.range.hi : beyond.range.lo);
    }
    return Leaf::of(beyond);
}

Deduced point_interval(const Expr &expr, const Range &range) {
    return Leaf::of(Interval::point({from_halide(expr.type()), true, true, range, expr}));
}

Deduced any_value_of(Type type) {
    return Leaf::of(Interval::unknown(type));
}

Deduced any_value_in(Type type, const Range &values) {
    return Leaf::of(Interval::constant(type, values));
}

Deduced unknown_interval(Type type) {
    return Leaf::of(settled(Interval::unknown(type)));
}

Deduced dimension_from(const ir::Interval &given) {
    using types::int32;
    const auto bound = [](const Expr &written, bool present) {
        if (!present) {
            return Bound::missing(int32);
        }
        const Expr index = Halide::cast<int32_t>(written);
        return is_literal(index) ? literal_interval(index)->lo
                                 : Bound{int32, true, true, anything(int32), index};
    };
    return Leaf::of(settle(Interval{int32, bound(given.min, given.has_lower_bound()),
                                    bound(given.max, given.has_upper_bound()), anything(int32)}));
}

bool is_scalar_param(const ir::Variable &variable) {
    return variable.param.defined() && !variable.param.is_buffer();
}

Range declared_range(const ir::Variable &variable) {
    const Type type = from_halide(variable.type);
    Range range = anything(type);
    if (type.is_opaque() || !is_scalar_param(variable) ||
        (!variable.param.min_value().defined() && !variable.param.max_value().defined())) {
        return range;
    }
    const auto limit = [&](const Expr &given, const Num &otherwise) {
        const bool is_constant = given.defined() && ir::is_const(given);
        const Bound bound =
            is_constant ? given_bound(variable.type.element_of(), given) : Bound::missing(type);
        return bound.is_constant().is_true() ? bound.range.lo : otherwise;
    };
    const auto at = [&](const Num &value) { return Interval::constant(type, Range::of(value)); };
    const Interval least = at(limit(variable.param.min_value(), range.lo));
    return idiom::param(least, Interval::unknown(type), at(limit(variable.param.max_value(), range.hi)))
        .range;
}

bool says_more_than_its_type(const ir::Interval &entry, Halide::Type type) {
    return (entry.has_lower_bound() && !ir::equal(entry.min, type.min())) ||
           (entry.has_upper_bound() && !ir::equal(entry.max, type.max()));
}

Deduced given_interval(Halide::Type type, const ir::Interval &entry, bool constant_mode,
                       const std::optional<Range> &declared) {
    const Halide::Type lane = type.element_of();
    Interval interval = Interval::unknown(from_halide(lane));
    interval.range = declared.value_or(interval.range);
    if (entry.has_lower_bound()) {
        interval.lo = given_bound(lane, entry.min);
    }
    if (entry.has_upper_bound()) {
        const bool is_point = entry.has_lower_bound() && ir::graph_equal(entry.min, entry.max);
        interval.hi = is_point ? interval.lo : given_bound(lane, entry.max);
    }
    interval = settled(interval);
    if (!constant_mode || interval.is_constant().is_true()) {
        return Leaf::of(std::move(interval));
    }
    for (Bound *bound : {&interval.lo, &interval.hi}) {
        if (bound->is_symbolic().is_true()) {
            *bound = Bound::missing(interval.type);
        }
    }
    return Leaf::of(settled(interval));
}

} // namespace boundsmith
