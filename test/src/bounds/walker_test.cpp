// The contract of bounds_of_expr_in_scope.
#include "test/src/bounds/bounds_helpers.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Int;

Expr variable(const std::string &name) {
    return ir::Variable::make(Int(32), name);
}

size_t tree_size(const Expr &expr) {
    size_t size = 1;
    for (const Expr &child : children_of(expr)) {
        size += tree_size(child);
    }
    return size;
}

struct Counted {
    HalideInterval bounds;
    size_t steps = 0;
};

Counted count_steps(const Expr &expr) {
    IntervalScope scope;
    scope.push("x", {variable("a"), variable("b")});
    Counted counted;
    counted.bounds =
        boundsmith::bounds_of_expr_in_scope(expr, scope, {}, false, [&](auto &&...) { counted.steps++; });
    return counted;
}

TEST(Walker, AnExpressionInWhichNothingVariesComesBackAsOneUnchangedNode) {
    for (const char *text :
         {"p", "p*q + 1", "p % q", "absd(p, q)", "popcount(p)", "mux(p, q, 3, 4)", "1 << p",
          "(let t = p + 1 in t*t)", "buffer[p + 1]", "tanh(float32(p))", "reinterpret<float32>(p)",
          "float16(p) + float16(q)", "\"text\""}) {
        const Expr expr = parse_expr(text);
        const HalideInterval point = boundsmith::bounds_of_expr_in_scope(expr, IntervalScope::empty_scope());
        EXPECT_TRUE(point.min.same_as(expr) && point.max.same_as(expr)) << text << " gave " << text_of(point);
    }
}

TEST(Walker, AScopedPointStaysOneNode) {
    const HalideInterval point = raw_bounds("buffer[x % 7] + mux(x, 1, x)", {"x=p + 1"});
    EXPECT_TRUE(point.min.same_as(point.max));
    EXPECT_EQ(to_string(point.min), "((int32)buffer[(p + 1) % 7] + mux(p + 1, 1, p + 1))");
}

TEST(Walker, AnInfinityComesBackAsTheSameNode) {
    const HalideInterval result =
        boundsmith::bounds_of_expr_in_scope(HalideInterval::pos_inf(), IntervalScope::empty_scope());
    EXPECT_TRUE(result.max.same_as(HalideInterval::pos_inf()));
}

TEST(Walker, UnknownValuesAreBoundedOnlyUpToSixteenBits) {
    EXPECT_EQ(bounds("(int16)f(x)"), "[-32768, 32767]");
    EXPECT_EQ(bounds("(uint1)f(x)"), "[0, 1]");
    EXPECT_EQ(bounds("(uint32)f(x)"), "[-inf, inf]");
    EXPECT_EQ(bounds("(float32)f(x)"), "[-inf, inf]");
    EXPECT_EQ(bounds("(uint8x4)v"), "[0, 255]");
    EXPECT_EQ(bounds("!c", {"c:bool=[-inf,inf]"}), "[0, 1]");
}

TEST(Walker, ABoolsEndsKeepWhatDoesNotVary) {
    EXPECT_EQ(bounds("x < p", {"x=[a,b]"}), "[(b < p), (a < p)]");
    EXPECT_EQ(bounds("c && (p < 3)", {"c:bool=[-inf,inf]"}), "[0, (p < 3)]");
    EXPECT_EQ(bounds("select(p < 3, x, 7)", {"x=[a,b]"}), "[select(p < 3, a, 7), select(p < 3, b, 7)]");
}

TEST(Walker, AnInvertedIntervalFlowsThrough) {
    IntervalScope scope;
    scope.push("x", {0, -1});
    for (const bool constant_mode : {false, true}) {
        EXPECT_EQ(
            text_of(boundsmith::bounds_of_expr_in_scope(variable("x") * 2 + 1, scope, {}, constant_mode)),
            "[1, -1]");
    }
}

TEST(Walker, ScopeEntriesAreSubstitutedOnceAndCastToTheVariablesType) {
    IntervalScope outer;
    outer.push("y", {ir::make_const(Halide::UInt(32), 1), ir::make_const(Halide::UInt(32), 2)});
    IntervalScope scope;
    scope.set_containing_scope(&outer);
    scope.push("x", {variable("x"), variable("y")});
    const HalideInterval result = boundsmith::bounds_of_expr_in_scope(variable("x") + variable("y"), scope);
    EXPECT_EQ(text_of(result), "[(x + 1), (y + 2)]");
}

TEST(Walker, ALetCapturesNoNameInAnEnd) {
    IntervalScope scope;
    scope.push("y", {variable("x"), variable("x") + 1});
    const Expr expr = ir::Let::make("x", 0, variable("y") + variable("x"));
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(expr, scope)), "[x, (x + 1)]");
}

TEST(Walker, ASharedNodeIsBoundedAgainUnderAnotherBinding) {
    const Expr shared = variable("t") * 2;
    const auto under = [&](int value) { return ir::Let::make("t", value, shared); };
    IntervalScope scope;
    scope.push("t", {1000, 1000});
    const Expr nested = ir::Let::make("t", 5, ir::Add::make(ir::Add::make(shared, under(7)), shared));
    const Expr all = ir::Add::make(
        ir::Add::make(ir::Add::make(shared, under(1)), ir::Add::make(under(100), nested)), shared);
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(all, scope)), "[4236, 4236]");
}

TEST(Walker, NothingThatTrapsOrIsImpureIsCopiedIntoABound) {
    EXPECT_EQ(bounds("div_round_to_zero(p, q)"), "[min(p, 0 - p), max(p, 0 - p)]");
    EXPECT_EQ(bounds("div_round_to_zero(p, 4)"), "[div_round_to_zero(p, 4), div_round_to_zero(p, 4)]");
    EXPECT_EQ(bounds("promise_clamped(p, 0, q) + likely(1)"), "[(p + 1), (p + 1)]");
    EXPECT_EQ(bounds("promise_clamped(x, 0, q)", {"x=[a,b]"}), "[max(a, 0), min(b, q)]");
    EXPECT_EQ(bounds("unsafe_promise_clamped(p, 0, q)"),
              "[unsafe_promise_clamped(p, 0, q), unsafe_promise_clamped(p, 0, q)]");
    EXPECT_EQ(bounds("(buffer[p] if (q < 1))"), "[-inf, inf]");
    EXPECT_EQ(bounds("f(p)"), "[-inf, inf]");
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(
                  Halide::print(variable("p")), IntervalScope::empty_scope())),
              "[p, p]");
    EXPECT_EQ(
        text_of(boundsmith::bounds_of_expr_in_scope(Halide::undef<int>(), IntervalScope::empty_scope())),
        "[-inf, inf]");
}

TEST(Walker, ACallOfAFuncTakesItsValueBounds) {
    const ir::FuncValueBounds known{{{"f", 0}, {3, variable("p")}}};
    const Expr call = parse_expr("f(x) + 1");
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(call, IntervalScope::empty_scope(), known)),
              "[4, (p + 1)]");
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(call, IntervalScope::empty_scope(), known, true)),
              "[4, inf]");
}

TEST(Walker, ConstantModeUsesOnlyTypesConstantEndsAndParamRanges) {
    EXPECT_EQ(text_of(raw_bounds("x + p", {"x=[0,5]"}, true)), "[-inf, inf]");
    EXPECT_EQ(text_of(raw_bounds("x + int32((uint8)p)", {"x=[0,n]"}, true)), "[0, inf]");
    EXPECT_EQ(text_of(raw_bounds("buffer[0]", {}, true)), "[-inf, inf]");
    Halide::Param<int> p("p");
    p.set_range(10, 20);
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(p * 2, IntervalScope::empty_scope(), {}, true)),
              "[20, 40]");
    EXPECT_EQ(
        text_of(boundsmith::bounds_of_expr_in_scope(p * 2, IntervalScope::empty_scope())), "[(p*2), (p*2)]");
}

TEST(Walker, AVectorsEndsAreItsExtremeLanes) {
    EXPECT_EQ(bounds("ramp(p, 2, 4) + x4(1)"), "[(p + 1), ((p + 6) + 1)]");
    EXPECT_EQ(bounds("ramp(p, -1, 4)"), "[(p + -3), p]");
    EXPECT_EQ(bounds("ramp(ramp(0, 1, 2), x2(10), 3)"), "[0, 21]");
    EXPECT_EQ(bounds("slice_vectors(x2(1), x2(9), 0, 1, 2)"), "[1, 1]");
    EXPECT_EQ(bounds("(int32)vector_reduce_add(v)", {"v:int32x7=[-1,2]"}), "[-7, 14]");
    EXPECT_EQ(bounds("(uint8)vector_reduce_add(v)", {"v:uint8x2=[0,128]"}), "[0, 255]");
    EXPECT_EQ(bounds("mux(i, 1, 2, 30, 4)", {"i=[-1,1]"}), "[1, 4]");
    EXPECT_EQ(bounds("concat_bits(x, x, x, x)", {"x:uint8=[1,2]"}), "[16843009, 33686018]");
}

TEST(Walker, IsLinearInTheNodesOfASharedExpression) {
    constexpr size_t depth = 500;
    Expr expr = variable("x");
    for (size_t i = 0; i < depth; i++) {
        expr = ir::Max::make(ir::Sub::make(expr, variable("p")), ir::Div::make(expr, -2));
    }
    const Counted counted = count_steps(expr);
    EXPECT_EQ(counted.steps, 3 * depth);
    EXPECT_LT(tree_size(counted.bounds.max), 40 * depth);
}

TEST(Walker, IsLinearWhenSharedNodesHoldLetsOrLieUnderThem) {
    constexpr size_t depth = 200;
    Expr expr = variable("x");
    for (size_t i = 0; i < depth; i++) {
        expr = ir::Min::make(
            ir::Let::make("t", 1, ir::Add::make(expr, variable("t"))), ir::Let::make("t", 2, expr));
    }
    // Each let hides the one above it, but nothing below reads the hidden name.
    EXPECT_LE(count_steps(expr).steps, 4 * depth);
}

TEST(Walker, KeepsItsOwnStack) {
    constexpr int depth = 20'000;
    Expr expr = variable("t" + std::to_string(depth));
    for (int i = depth; i > 0; i--) {
        expr = ir::Let::make(
            "t" + std::to_string(i), ir::Add::make(variable("t" + std::to_string(i - 1)), 1), expr);
    }
    IntervalScope scope;
    scope.push("t0", {0, 5});
    EXPECT_EQ(text_of(boundsmith::bounds_of_expr_in_scope(expr, scope)), "[20000, 20005]");
}

} // namespace
} // namespace boundsmith
