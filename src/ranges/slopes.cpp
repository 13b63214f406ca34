#include "src/ranges/slopes.h"

#include "rules/ideal.h"
#include "rules/slopes.h"
#include "src/bounds/settings.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::IRNodeType;
using types::integer;

bool is_flat(const Range &slope) {
    return (slope.lo == 0 && slope.hi == 0).is_true();
}

// For an operand that a rule's result does not depend on.
const Range &any_number() {
    static const Range all = slope::any(types::uint64);
    return all;
}

Range any_slope(Halide::Type type) {
    return from_halide(type).is_integer() ? slope::any(from_halide(type)) : any_number();
}

class Slopes {
public:
    Slopes(const std::string &variable, const ConstantRanges::Names &outer)
        : variable_(variable), outer_(outer) {}

    Range of(const Expr &expr) {
        if (const auto *variable = expr.as<ir::Variable>()) {
            return of_name(*variable);
        }
        if (const auto *let = expr.as<ir::Let>()) {
            const ir::ScopedBinding<Range> slope(lets_, let->name, of(let->value));
            const auto value = values_.bind(*let);
            return of(let->body);
        }
        if (const auto *call = expr.as<ir::Call>()) {
            return of_call(*call);
        }
        const Type type = from_halide(expr.type());
        const std::optional<Range> slope = type.is_integer() ? of_integer(expr, type) : std::nullopt;
        return slope ? *slope : flat_or_any(expr);
    }

private:
    Range of_name(const ir::Variable &name) const {
        if (const Range *slope = lets_.find(name.name)) {
            return *slope;
        }
        if (name.name == variable_) {
            return Range::of(1);
        }
        const ConstantInterval *given = outer_.find(name.name);
        return given == nullptr ? Range::of(0) : as_range(*given, any_slope(name.type));
    }

    // For a node that is a function of its operands, and of which no more is known.
    Range flat_or_any(const Expr &expr) {
        bool is_still = true;
        for_each_child(expr, [&](const Expr &child) { is_still = is_still && is_flat(of(child)); });
        return is_still ? Range::of(0) : any_slope(expr.type());
    }

    Range of_call(const ir::Call &call) {
        if (const Expr *value = passed_through(call)) {
            return of(*value);
        }
        if (call.is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped})) {
            return of(call.args[0]);
        }
        const Type type = from_halide(call.type);
        if (call.is_intrinsic(ir::Call::saturating_cast) && type.is_integer() && is_integer(call.args[0])) {
            const Range still = Range::of(0);
            const Range capped = slope::least(any_number(), of(call.args[0]), still);
            return in_type(type, slope::greatest(any_number(), capped, still));
        }
        return call.is_pure() ? flat_or_any(&call) : any_slope(call.type);
    }

    static bool is_integer(const Expr &expr) { return from_halide(expr.type()).is_integer(); }

    static Range in_type(Type type, const Range &step) {
        return slope::in_type.call({integer, {type, integer}}, std::array{limits(type), step});
    }

    // `ideal` gives the range of the result before it wraps.
    template <class Ideal>
    static Range wrapped_to(Type type, const Range &step, Ideal ideal) {
        const Range values = is_flat(step) ? any_number() : ideal();
        return slope::wrapping.call(
            {integer, {type, integer, integer, integer}}, std::array{limits(type), values, values, step});
    }

    template <class Node>
    Range of_arithmetic(const Node &node, Type type, const Range &step, const RangeRule &ideal) {
        const auto values = [&] { return ideal(values_.of(node.a), values_.of(node.b)); };
        return in_type(type, type.wraps() ? wrapped_to(type, step, values) : step);
    }

    Range of_product(const ir::Mul &node, Type type) {
        const Range a = of(node.a);
        const Range b = of(node.b);
        if (is_flat(a) == is_flat(b)) {
            return is_flat(a) ? a : slope::any(type);
        }
        const Range step =
            is_flat(b) ? slope::product(any_number(), a, factor(node.b))
                       : slope::product(any_number(), b, factor(node.a));
        return of_arithmetic(node, type, step, product);
    }

    // An end that only its type gives is no bound worth reporting.
    Range factor(const Expr &expr) {
        const Range values = values_.of(expr);
        const Range whole = anything(from_halide(expr.type()));
        return {(values.lo == whole.lo).is_true() ? whole.lo : values.lo,
                (values.hi == whole.hi).is_true() ? whole.hi : values.hi};
    }

    std::optional<Range> of_quotient(const ir::Div &node, Type type) {
        const std::optional<Num> by = literal_value(node.b);
        if (!by) {
            return std::nullopt;
        }
        return of_arithmetic(
            node, type, slope::quotient(any_number(), of(node.a), Range::of(*by)), nonzero_quotient);
    }

    std::optional<Range> of_cast(const ir::Cast &node, Type type) {
        if (!is_integer(node.value)) {
            return std::nullopt;
        }
        const Range step = of(node.value);
        const bool is_trusted = type.overflow_is_undefined() && settings().casts_fit;
        return in_type(
            type, is_trusted ? step : wrapped_to(type, step, [&] { return values_.of(node.value); }));
    }

    std::optional<Range> of_comparison(const RangeRule &rule, const Expr &a, const Expr &b) {
        return is_integer(a) ? std::optional(rule(any_number(), difference(of(a), of(b)))) : std::nullopt;
    }

    Range of_choice(const ir::Select &node, Type type) {
        const Range flip = of(node.condition);
        const Range gap = is_flat(flip) ? any_number() : gap_between(node.true_value, node.false_value);
        return in_type(
            type,
            slope::choice(limits(types::boolean), flip, gap, of(node.true_value), of(node.false_value)));
    }

    // Over the ideal integers.
    Range gap_between(const Expr &a, const Expr &b) {
        if (!from_halide(a.type()).overflow_is_undefined()) {
            return difference(values_.of(a), values_.of(b));
        }
        const Expr written = ir::remove_likelies(ir::remove_promises(a - b));
        return ideal_range(ir::bound_correlated_differences(ir::simplify(written)));
    }

    Range ideal_range(const Expr &expr) {
        const auto of_sides = [&](const auto *node, const auto &rule) {
            return rule(ideal_range(node->a), ideal_range(node->b));
        };
        if (const auto *least = expr.as<ir::Min>()) {
            return of_sides(least, [](const Range &a, const Range &b) {
                return Range{min(a.lo, b.lo), min(a.hi, b.hi)};
            });
        }
        if (const auto *most = expr.as<ir::Max>()) {
            return of_sides(most, [](const Range &a, const Range &b) {
                return Range{max(a.lo, b.lo), max(a.hi, b.hi)};
            });
        }
        if (const auto *add = expr.as<ir::Add>()) {
            return of_sides(add, sum);
        }
        const auto *sub = expr.as<ir::Sub>();
        return sub != nullptr ? of_sides(sub, difference) : factor(expr);
    }

    std::optional<Range> of_integer(const Expr &expr, Type type) {
        const auto extreme = [&](const RangeRule &rule, const auto *node) {
            return rule(any_number(), of(node->a), of(node->b));
        };
        switch (expr.node_type()) {
        case IRNodeType::Add: {
            const ir::Add &node = *expr.as<ir::Add>();
            return of_arithmetic(node, type, sum(of(node.a), of(node.b)), sum);
        }
        case IRNodeType::Sub: {
            const ir::Sub &node = *expr.as<ir::Sub>();
            return of_arithmetic(node, type, difference(of(node.a), of(node.b)), difference);
        }
        case IRNodeType::Mul:
            return of_product(*expr.as<ir::Mul>(), type);
        case IRNodeType::Div:
            return of_quotient(*expr.as<ir::Div>(), type);
        case IRNodeType::Cast:
            return of_cast(*expr.as<ir::Cast>(), type);
        case IRNodeType::Min:
            return extreme(slope::least, expr.as<ir::Min>());
        case IRNodeType::Max:
            return extreme(slope::greatest, expr.as<ir::Max>());
        case IRNodeType::And:
            return extreme(slope::least, expr.as<ir::And>());
        case IRNodeType::Or:
            return extreme(slope::greatest, expr.as<ir::Or>());
        case IRNodeType::Not:
            return negated(of(expr.as<ir::Not>()->a));
        case IRNodeType::LT:
            return of_comparison(slope::less, expr.as<ir::LT>()->a, expr.as<ir::LT>()->b);
        case IRNodeType::LE:
            return of_comparison(slope::less, expr.as<ir::LE>()->a, expr.as<ir::LE>()->b);
        case IRNodeType::GT:
            return of_comparison(slope::less, expr.as<ir::GT>()->b, expr.as<ir::GT>()->a);
        case IRNodeType::GE:
            return of_comparison(slope::less, expr.as<ir::GE>()->b, expr.as<ir::GE>()->a);
        case IRNodeType::EQ:
            return of_comparison(slope::equal, expr.as<ir::EQ>()->a, expr.as<ir::EQ>()->b);
        case IRNodeType::NE:
            return of_comparison(slope::equal, expr.as<ir::NE>()->a, expr.as<ir::NE>()->b);
        case IRNodeType::Select:
            return of_choice(*expr.as<ir::Select>(), type);
        case IRNodeType::Broadcast:
            return of(expr.as<ir::Broadcast>()->value);
        case IRNodeType::Ramp: {
            const ir::Ramp &node = *expr.as<ir::Ramp>();
            return !type.wraps() && is_flat(of(node.stride)) ? std::optional(of(node.base)) : std::nullopt;
        }
        default:
            return std::nullopt;
        }
    }

    const std::string &variable_;
    const ConstantRanges::Names &outer_;
    ir::Scope<Range> lets_;
    ConstantRanges values_;
};

} // namespace

ConstantInterval
slope_of(const Expr &expr, const std::string &variable, const ConstantRanges::Names &slopes) {
    return expr.defined() ? as_constant_interval(Slopes(variable, slopes).of(expr))
                          : ConstantInterval::everything();
}

ir::Monotonic direction_of(const ConstantInterval &slope) {
    const bool never_falls = slope.min_defined && slope.min >= 0;
    const bool never_rises = slope.max_defined && slope.max <= 0;
    if (never_falls) {
        return never_rises ? ir::Monotonic::Constant : ir::Monotonic::Increasing;
    }
    return never_rises ? ir::Monotonic::Decreasing : ir::Monotonic::Unknown;
}

ConstantInterval slope_towards(ir::Monotonic direction) {
    ConstantInterval slope;
    slope.min_defined = direction == ir::Monotonic::Constant || direction == ir::Monotonic::Increasing;
    slope.max_defined = direction == ir::Monotonic::Constant || direction == ir::Monotonic::Decreasing;
    return slope;
}

ConstantRanges::Names slopes_towards(const ir::Scope<ir::Monotonic> &directions) {
    ConstantRanges::Names slopes;
    for (auto entry = directions.cbegin(); entry != directions.cend(); ++entry) {
        slopes.push(entry.name(), slope_towards(entry.value()));
    }
    return slopes;
}

} // namespace boundsmith
