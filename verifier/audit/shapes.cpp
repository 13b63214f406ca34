#include "verifier/audit/shapes.h"

#include "rules/core/syntax.h"
#include "verifier/eval/sampler.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using EndKind = EndShape::Kind;
using Form = OperandShape::Form;

// A sign, a shift amount's limits and a type's limits are what rules test, so ends are drawn from around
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
    OperandShape shape{Form::range, {EndKind::constant, min(a, b)}, {EndKind::constant, max(a, b)}};
    switch (sampler.below(10)) {
    case 0:
    case 1:
        return {Form::point, {EndKind::constant, a}, {}};
    case 2:
        return {Form::literal, {EndKind::constant, a}, {}};
    case 3:
        (sampler.one_in(2) ? shape.lo : shape.hi).kind = EndKind::missing;
        return shape;
    default:
        return shape;
    }
}

OperandShape symbolic_shape(Type type, Sampler &sampler) {
    const auto end = [&](EndKind known_sign) {
        const std::array kinds{EndKind::missing, EndKind::symbolic, EndKind::symbolic,
                               type.is_unsigned() ? EndKind::symbolic : known_sign};
        return EndShape{kinds.at(sampler.below(kinds.size())), {}};
    };
    if (sampler.one_in(3)) {
        return constant_shape(type, sampler);
    }
    if (sampler.one_in(4)) {
        return {Form::point, {EndKind::symbolic, {}}, {}};
    }
    return {Form::range, end(EndKind::symbolic_not_negative), end(EndKind::symbolic_negative)};
}

Expr end_expr(const EndShape &end, Type type, const std::string &name, Problem &problem) {
    if (end.kind == EndKind::missing || end.kind == EndKind::constant) {
        return end.kind == EndKind::missing ? Expr() : make_literal(type, end.constant);
    }
    problem.variables.push_back({name, type, {}, {}});
    Expr symbol = ir::Variable::make(to_halide(type), name);
    if (end.kind == EndKind::symbolic) {
        return symbol;
    }
    return end.kind == EndKind::symbolic_negative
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
    const EndShape symbol{EndKind::symbolic, {}};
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

Claim stock_claim(const Probe &probe, const Shape &shape) {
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
        const Expr lo = end_expr(its.lo, operand.type, operand.name + ".lo", problem);
        const Expr hi =
            its.form == Form::point ? lo : end_expr(its.hi, operand.type, operand.name + ".hi", problem);
        problem.variables[position].lo = lo;
        problem.variables[position].hi = hi;
        scope.push(operand.name, interval_between(lo, hi));
        operands.push_back(ir::Variable::make(to_halide(operand.type), operand.name));
    }
    problem.expr = probe.build(operands);
    return {problem, ir::bounds_of_expr_in_scope(problem.expr, scope)};
}

} // namespace boundsmith
