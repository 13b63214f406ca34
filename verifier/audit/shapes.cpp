#include "verifier/audit/shapes.h"

#include "rules/core/syntax.h"
#include "verifier/eval/sampler.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using BoundKind = BoundShape::Kind;
using Form = OperandShape::Form;

// A sign, a shift amount's limits and a type's limits are what rules test, so bounds are drawn from around
// those.
Num landmark(Type type, Sampler &sampler) {
    if (type.is_float() || sampler.one_in(5)) {
        return sampler.number(type);
    }
    const Range whole = limits(type);
    if (sampler.one_in(3)) {
        const std::array far{whole.lo, whole.hi, whole.hi / 2 + 1, Num(type.bits - 1)};
        return far.at(sampler.below(far.size()));
    }
    constexpr int reach = 4;
    const Num small = Num(sampler.below(2 * reach + 1)) - reach;
    return clamp(type.is_signed() ? small : abs(small), whole.lo, whole.hi);
}

OperandShape constant_shape(Type type, Sampler &sampler) {
    const Num a = landmark(type, sampler);
    const Num b = landmark(type, sampler);
    OperandShape shape{Form::range, {BoundKind::constant, min(a, b)}, {BoundKind::constant, max(a, b)}};
    switch (sampler.below(10)) {
    case 0:
    case 1:
        return {Form::point, {BoundKind::constant, a}, {}};
    case 2:
        return {Form::literal, {BoundKind::constant, a}, {}};
    case 3:
        (sampler.one_in(2) ? shape.lo : shape.hi).kind = BoundKind::missing;
        return shape;
    default:
        return shape;
    }
}

OperandShape symbolic_shape(Type type, Sampler &sampler) {
    const auto bound = [&](BoundKind known_sign) {
        const std::array kinds{BoundKind::missing, BoundKind::symbolic, BoundKind::symbolic,
                               type.is_unsigned() ? BoundKind::symbolic : known_sign};
        return BoundShape{kinds.at(sampler.below(kinds.size())), {}};
    };
    if (sampler.one_in(3)) {
        return constant_shape(type, sampler);
    }
    if (sampler.one_in(4)) {
        return {Form::point, {BoundKind::symbolic, {}}, {}};
    }
    return {Form::range, bound(BoundKind::symbolic_not_negative), bound(BoundKind::symbolic_negative)};
}

Expr bound_expr(const BoundShape &bound, Type type, const std::string &name, Problem &problem) {
    if (bound.kind == BoundKind::missing || bound.kind == BoundKind::constant) {
        return bound.kind == BoundKind::missing ? Expr() : make_literal(type, bound.constant);
    }
    problem.variables.push_back({name, type, {}, {}});
    Expr symbol = ir::Variable::make(to_halide(type), name);
    if (bound.kind == BoundKind::symbolic) {
        return symbol;
    }
    return bound.kind == BoundKind::symbolic_negative
               ? ir::Min::make(symbol, make_literal(type, -1))
               : ir::Max::make(symbol, make_literal(type, 0));
}

} // namespace

Shapes shapes_for(const Signature &signature) {
    const size_t arity = signature.arity();
    const size_t constant_count = arity == 1 ? 24 : 120;
    const size_t symbolic_count = arity == 1 ? 4 : 10;
    Sampler sampler(1);
    const auto draw = [&](OperandShape (*one)(Type, Sampler &)) {
        Shape shape;
        for (const Type type : signature.operands()) {
            shape.push_back(one(type, sampler));
        }
        return shape;
    };
    Shapes shapes;
    while (shapes.constant.size() < constant_count) {
        shapes.constant.push_back(draw(constant_shape));
    }
    const BoundShape symbol{BoundKind::symbolic, {}};
    for (const OperandShape &all :
         {OperandShape{Form::range, symbol, symbol}, OperandShape{Form::range, symbol, {}},
          OperandShape{Form::range, {}, symbol}}) {
        shapes.symbolic.emplace_back(arity, all);
    }
    while (shapes.symbolic.size() < symbolic_count) {
        shapes.symbolic.push_back(draw(symbolic_shape));
    }
    return shapes;
}

Claim stock_claim(const Stock &stock, const Probe &probe, const Shape &shape) {
    Problem problem;
    ir::Scope<ir::Interval> scope;
    std::vector<Expr> operands;
    for (const NamedType &operand : probe.operands()) {
        const OperandShape &its = shape.at(operands.size());
        if (its.form == Form::literal) {
            operands.push_back(make_literal(operand.type, its.lo.constant));
            continue;
        }
        const size_t position = problem.variables.size();
        problem.variables.push_back({operand.name, operand.type, {}, {}});
        const Expr lo = bound_expr(its.lo, operand.type, operand.name + ".lo", problem);
        const Expr hi =
            its.form == Form::point ? lo : bound_expr(its.hi, operand.type, operand.name + ".hi", problem);
        problem.variables[position].lo = lo;
        problem.variables[position].hi = hi;
        scope.push(operand.name, interval_between(lo, hi));
        operands.push_back(ir::Variable::make(to_halide(operand.type), operand.name));
    }
    problem.expr = probe.build(operands);
    return {problem, stock.ask("bounds_of_expr_in_scope", problem.expr, "", scope)};
}

} // namespace boundsmith
