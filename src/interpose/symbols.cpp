// Everything that Halide's Bounds.cpp and ClampUnsafeAccesses.cpp define, in terms of the engine.
#include "src/bounds/allocation_names.h"
#include "src/bounds/constant_bounds.h"
#include "src/bounds/expr_bounds.h"
#include "src/boxes/box_algebra.h"
#include "src/boxes/box_walker.h"
#include "src/clamp_unsafe_accesses/clamp_pass.h"
#include "src/interpose/wrappers.h"

#include <iostream>

namespace Halide::Internal {
namespace {

struct Accesses {
    bool reads;
    bool writes;
};

constexpr Accesses accesses_of(std::string_view query) {
    return {!query.ends_with("provided"), !query.ends_with("required")};
}

template <class Code>
Boxes boxes_of(Accesses kind, const Code &code, InScope scope, Values values) {
    return boundsmith::find_boxes(code, {kind.reads, kind.writes, "", scope, values});
}

template <class Code>
Box boxes_of(Accesses kind, const Code &code, Name name, InScope scope, Values values) {
    return boundsmith::find_boxes(code, {kind.reads, kind.writes, name, scope, values})[name];
}

} // namespace

// The signatures are Halide's.
// NOLINTBEGIN(performance-unnecessary-value-param,readability-inconsistent-declaration-parameter-name)

const FuncValueBounds &empty_func_value_bounds() {
    static const FuncValueBounds none;
    return none;
}

Interval bounds_of_expr_in_scope(
    const Expr &expr, const Scope<Interval> &scope, const FuncValueBounds &values, bool constant_mode) {
    return boundsmith::bounds_of_expr_in_scope(expr, scope, values, constant_mode);
}

Interval find_constant_bounds(const Expr &expr, const Scope<Interval> &scope) {
    return boundsmith::AllocationNames::is_unused(expr)
               ? Interval::everything()
               : boundsmith::find_constant_bounds(expr, scope);
}

Expr find_constant_bound(const Expr &expr, Direction direction, const Scope<Interval> &scope) {
    const Interval bounds = boundsmith::find_constant_bounds(expr, scope);
    if (direction == Direction::Lower) {
        return bounds.has_lower_bound() ? bounds.min : Expr();
    }
    return bounds.has_upper_bound() ? bounds.max : Expr();
}

bool Box::maybe_unused() const {
    return used.defined() && !is_const_one(used);
}

std::ostream &operator<<(std::ostream &stream, const Box &box) {
    stream << '{';
    for (const Interval &dimension : box.bounds) {
        stream << (&dimension == box.bounds.data() ? "[" : ", [") << dimension.min << ", " << dimension.max
               << ']';
    }
    stream << '}';
    return box.used.defined() ? stream << " if " << box.used : stream;
}

void merge_boxes(Box &a, const Box &b) {
    a = boundsmith::box_union(a, b);
}

Box box_union(const Box &a, const Box &b) {
    return boundsmith::box_union(a, b);
}

Box box_intersection(const Box &a, const Box &b) {
    return boundsmith::box_intersection(a, b);
}

bool boxes_overlap(const Box &a, const Box &b) {
    return boundsmith::boxes_overlap(a, b);
}

bool box_contains(const Box &outer, const Box &inner) {
    return boundsmith::box_contains(outer, inner);
}

#define FIND_BOXES(Result, name, parameters, arguments)                                                      \
    Result name parameters {                                                                                 \
        return boxes_of(accesses_of(#name), BOUNDSMITH_UNWRAP arguments);                                    \
    }

BOUNDSMITH_BOX_QUERIES(FIND_BOXES, boxes_required, box_required)
BOUNDSMITH_BOX_QUERIES(FIND_BOXES, boxes_provided, box_provided)
BOUNDSMITH_BOX_QUERIES(FIND_BOXES, boxes_touched, box_touched)

FuncValueBounds compute_function_value_bounds(
    const std::vector<std::string> &order, const std::map<std::string, Function> &funcs) {
    return boundsmith::compute_function_value_bounds(order, funcs, boundsmith::is_lowering());
}

Expr span_of_bounds(const Interval &bounds) {
    return boundsmith::span_of_bounds(bounds);
}

Stmt clamp_unsafe_accesses(const Stmt &stmt, const std::map<std::string, Function> &funcs,
                           FuncValueBounds &values) {
    return boundsmith::clamp_unsafe_accesses(stmt, funcs, values);
}

#if BOUNDSMITH_HAS_BOUNDS_TEST
// Halide's own compares the shapes of stock's answers. This checks that every kind of rule was linked in.
void bounds_test() {
    const Expr x = Variable::make(Int(32), "x");
    Scope<Interval> scope;
    scope.push("x", {-7, 19});
    const auto expect = [&](const Expr &index, int min, int max) {
        const Box box = box_required(Call::make(Int(32), "f", {index}, Call::Halide), "f", scope);
        if (!is_const(box[0].min, min) || !is_const(box[0].max, max)) {
            throw InternalError("boundsmith: the engine's self-test failed\n");
        }
    };
    expect(x << (x & 1), -14, 38);
    expect(select(x < 0, 0, x), 0, 19);
    expect(widening_mul(saturating_cast<int16_t>(x), cast<int16_t>(2)) / 4, -4, 9);
    expect(cast<int>(floor(cast<float>(x) * 0.5F)), -4, 9);
    std::cout << "Bounds test passed\n";
}
#endif

// NOLINTEND(performance-unnecessary-value-param,readability-inconsistent-declaration-parameter-name)

} // namespace Halide::Internal
