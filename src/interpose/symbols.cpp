// Everything that Halide's Bounds.cpp and ClampUnsafeAccesses.cpp define, in terms of the engine.
#include "src/engine/allocation_names.h"
#include "src/engine/box_algebra.h"
#include "src/engine/box_walker.h"
#include "src/engine/clamp_pass.h"
#include "src/engine/constant_bounds.h"
#include "src/engine/expr_bounds.h"

#include <iostream>

namespace Halide::Internal {
namespace {

using Boxes = std::map<std::string, Box>;

struct Accesses {
    bool reads;
    bool writes;
};
constexpr Accesses required{true, false};
constexpr Accesses provided{false, true};
constexpr Accesses touched{true, true};

template <class Code>
Boxes all_boxes(Accesses kind, const Code &code, const Scope<Interval> &scope,
                const FuncValueBounds &values) {
    return boundsmith::find_boxes(code, {kind.reads, kind.writes, "", scope, values});
}

template <class Code>
Box one_box(Accesses kind, const Code &code, const std::string &name, const Scope<Interval> &scope,
            const FuncValueBounds &values) {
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
    for (const Interval &side : box.bounds) {
        stream << (&side == box.bounds.data() ? "[" : ", [") << side.min << ", " << side.max << ']';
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

Boxes boxes_required(const Expr &expr, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(required, expr, scope, values);
}

Box box_required(const Expr &expr, const std::string &name, const Scope<Interval> &scope,
                 const FuncValueBounds &values) {
    return one_box(required, expr, name, scope, values);
}

Boxes boxes_required(Stmt stmt, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(required, stmt, scope, values);
}

Box box_required(Stmt stmt, const std::string &name, const Scope<Interval> &scope,
                 const FuncValueBounds &values) {
    return one_box(required, stmt, name, scope, values);
}

Boxes boxes_provided(const Expr &expr, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(provided, expr, scope, values);
}

Box box_provided(const Expr &expr, const std::string &name, const Scope<Interval> &scope,
                 const FuncValueBounds &values) {
    return one_box(provided, expr, name, scope, values);
}

Boxes boxes_provided(Stmt stmt, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(provided, stmt, scope, values);
}

Box box_provided(Stmt stmt, const std::string &name, const Scope<Interval> &scope,
                 const FuncValueBounds &values) {
    return one_box(provided, stmt, name, scope, values);
}

Boxes boxes_touched(const Expr &expr, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(touched, expr, scope, values);
}

Box box_touched(const Expr &expr, const std::string &name, const Scope<Interval> &scope,
                const FuncValueBounds &values) {
    return one_box(touched, expr, name, scope, values);
}

Boxes boxes_touched(Stmt stmt, const Scope<Interval> &scope, const FuncValueBounds &values) {
    return all_boxes(touched, stmt, scope, values);
}

Box box_touched(Stmt stmt, const std::string &name, const Scope<Interval> &scope,
                const FuncValueBounds &values) {
    return one_box(touched, stmt, name, scope, values);
}

FuncValueBounds compute_function_value_bounds(
    const std::vector<std::string> &order, const std::map<std::string, Function> &funcs) {
    return boundsmith::compute_function_value_bounds(order, funcs);
}

Expr span_of_bounds(const Interval &bounds) {
    return boundsmith::span_of_bounds(bounds);
}

Stmt clamp_unsafe_accesses(const Stmt &stmt, const std::map<std::string, Function> &funcs,
                           FuncValueBounds &values) {
    return boundsmith::clamp_unsafe_accesses(stmt, funcs, values);
}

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

// NOLINTEND(performance-unnecessary-value-param,readability-inconsistent-declaration-parameter-name)

} // namespace Halide::Internal
