#include "src/clamp_unsafe_accesses/bounded_read.h"

#include "rules/func_values.h"
#include "src/bounds/leaves.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Each bound from the summary if it has one. A bound that its type implies counts as missing.
HalideInterval bounds_at(const FuncValueBounds &table, const ir::Call &read) {
    HalideInterval bounds = global_bounds(table, read);
    if (const HalideInterval *summary = summary_of(table, read)) {
        bounds = {summary->has_lower_bound() ? summary->min : bounds.min,
                  summary->has_upper_bound() ? summary->max : bounds.max};
    }
    return from_halide(read.type).is_opaque() || !says_more_than_its_type(bounds, read.type)
               ? HalideInterval::everything()
               : bounds;
}

} // namespace

Expr clamped(const Expr &value, const HalideInterval &bounds) {
    const Type type = from_halide(value.type());
    const auto bound = [&](const Expr &written, bool present, const Num &otherwise) {
        if (!present) {
            return Bound::constant(type, otherwise);
        }
        const Bound literal = is_literal(written) ? literal_interval(written)->lo : Bound::missing(type);
        return literal.node.defined() ? literal : Bound{type, true, true, limits(type), written};
    };
    const Bound lower = bound(bounds.min, bounds.has_lower_bound(), limits(type).lo);
    return values::clamp(
               lower, bound(value, true, 0), bound(bounds.max, bounds.has_upper_bound(), limits(type).hi))
        .expr();
}

bool is_exact(const FuncValueBounds &table, const ir::Call &read) {
    return bounds_at(table, read).is_single_point();
}

bool is_cheaper_than_loading(const FuncValueBounds &table, const ir::Call &read) {
    const HalideInterval *summary = summary_of(table, read);
    if (summary == nullptr || !summary->is_single_point() || !read.func.defined() ||
        find_note(table, Note::leans_on_reads, read.name, static_cast<size_t>(read.value_index)) == nullptr) {
        return false;
    }
    // Whoever stages or traces a Func wants to see it run.
    const ir::Function func(read.func);
    return func.is_wrapper() == nullptr && !func.is_tracing_loads() && !func.is_tracing_stores() &&
           is_no_larger_than(ir::simplify(summary->min), 3);
}

Expr promised(const Expr &value, const Expr &least, const Expr &most) {
    return ir::Call::make(
        value.type(), ir::Call::promise_clamped, {value, least, most}, ir::Call::PureIntrinsic);
}

Expr bounded_read(const ir::Call &read, const FuncValueBounds &table, bool is_valid) {
    const HalideInterval bounds = bounds_at(table, read);
    if (bounds.is_everything()) {
        return &read;
    }
    const bool follows_arguments = summary_of(table, read) != nullptr;
    std::vector<Expr> arguments = read.args;
    for (size_t i = 0; follows_arguments && i < arguments.size(); i++) {
        arguments[i] = ir::Variable::make(arguments[i].type(), argument_name(i));
    }
    const Expr value = with_children(&read, arguments, 1);
    // Halide cannot fork a producer that nothing loads, nor cache one whose storage is empty.
    const bool is_awaited =
        read.func.defined() &&
        (ir::Function(read.func).schedule().async() || ir::Function(read.func).schedule().memoized());
    const auto after_loading = [&](const Expr &exact) {
        return ir::Call::make(read.type, ir::Call::return_second, {value, exact}, ir::Call::PureIntrinsic);
    };
    Expr result =
        bounds.is_single_point() ? (is_awaited ? after_loading(bounds.min) : bounds.min)
        : is_valid
            ? promised(value, bounds.has_lower_bound() ? bounds.min : value,
                       bounds.has_upper_bound() ? bounds.max : value)
            : clamped(value, bounds);
    if (!follows_arguments) {
        return result;
    }
    // Lets, and not substitution, so that no name in a summary captures one in an argument.
    for (size_t i = 0; i < arguments.size(); i++) {
        result = ir::Let::make(argument_name(i), read.args[i], result);
    }
    return ir::common_subexpression_elimination(result);
}

} // namespace boundsmith
