// The contract of the box queries and the box algebra.
#include "src/bounds/constant_bounds.h"
#include "src/boxes/box_algebra.h"
#include "src/boxes/box_walker.h"
#include "src/ir/halide_version.h"
#include "test/src/bounds/bounds_helpers.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Expr of(const std::string &text) {
    return parse_expr(text);
}

Stmt read(const std::string &text) {
    return ir::Evaluate::make(of(text));
}

Stmt write(const std::string &index, const std::string &predicate = "0 < 1") {
    return ir::Provide::make("f", {0}, {of(index)}, ir::simplify(of(predicate)));
}

Stmt loop(const std::string &name, const std::string &min, const std::string &extent, const Stmt &body) {
    return make_loop(name, of(min), of(extent), ir::ForType::Serial, Halide::Partition::Auto,
                     Halide::DeviceAPI::None, body);
}

Stmt let(const std::string &name, const std::string &value, const Stmt &body) {
    return ir::LetStmt::make(name, of(value), body);
}

Stmt when(const std::string &condition, const Stmt &if_true, const Stmt &if_false = {}) {
    return ir::IfThenElse::make(of(condition), if_true, if_false);
}

Stmt over_ten(const Stmt &body) {
    return loop("x", "0", "10", body);
}

std::string text_of(const Box &box) {
    std::string text;
    for (const HalideInterval &side : box.bounds) {
        text += boundsmith::text_of({ir::simplify(side.min), ir::simplify(side.max)});
    }
    return box.used.defined() ? text + " if " + to_string(ir::simplify(box.used)) : text;
}

std::map<std::string, Box> boxes(const Stmt &stmt, bool reads = true, bool writes = true) {
    return find_boxes(stmt, {reads, writes, "", IntervalScope::empty_scope(), {}});
}

std::string box_of_f(const Stmt &stmt) {
    return text_of(boxes(stmt)["f"]);
}

Box box(const std::string &min, const std::string &max, const std::string &used = "") {
    const auto bound = [](const std::string &text, const Expr &infinity) {
        return text.empty() ? infinity : of(text);
    };
    Box made({HalideInterval(bound(min, HalideInterval::neg_inf()), bound(max, HalideInterval::pos_inf()))});
    made.used = used.empty() ? Expr() : of(used);
    return made;
}

TEST(Boxes, FollowLoopsAndLets) {
    EXPECT_EQ(box_of_f(loop("x", "a", "n", let("y", "x*2", read("f(y - 1) + f(y + 1)")))),
              "[((a*2) + -1), (((a + n)*2) + -1)]");
    EXPECT_EQ(box_of_f(over_ten(loop("y", "x", "10 - x", read("f(y)")))), "[0, 18]");
    EXPECT_EQ(box_of_f(over_ten(let("y.loop_max", "9", loop("y", "x", "10 - x", read("f(y)"))))),
              loops_hold_their_last ? "[0, 18]" : "[0, 9]");
    EXPECT_EQ(box_of_f(loop("x", "g(0)", "4", read("f(x, 1)"))), "[-inf, inf][1, 1]");
    EXPECT_EQ(box_of_f(loop("x", "5", "0", read("f(x)"))), "[5, 4]");
}

TEST(Boxes, TellReadsFromWritesAndKeepAKeyForAScalar) {
    const Stmt both = ir::Block::make(write("7"), read("f(1) + g()"));
    EXPECT_EQ(text_of(boxes(both, true, false)["f"]), "[1, 1]");
    EXPECT_EQ(text_of(boxes(both, false, true)["f"]), "[7, 7]");
    EXPECT_EQ(box_of_f(both), "[1, 7]");
    EXPECT_TRUE(boxes(both).at("g").empty());
    EXPECT_EQ(find_boxes(both, {true, true, "g", IntervalScope::empty_scope(), {}}).size(), 1U);
}

TEST(Boxes, APointHasOneNode) {
    const HalideInterval side = boxes(let("b", "p*8", loop("x", "b", "1", write("x % 5"))))["f"][0];
    EXPECT_TRUE(side.min.same_as(side.max));
}

TEST(Boxes, NarrowThroughLogic) {
    EXPECT_EQ(box_of_f(over_ten(when("2 < x && x < 7", read("f(x)")))), "[3, 6]");
    EXPECT_EQ(box_of_f(over_ten(when("!(x < 2 || 6 < x)", read("f(x)")))), "[2, 6]");
    EXPECT_EQ(box_of_f(over_ten(when("x == 3 || x == 5", read("f(x)")))), "[3, 5]");
    EXPECT_EQ(box_of_f(over_ten(when("x < 2 || p < 0", read("f(x)")))), "[0, 9]");
    EXPECT_EQ(box_of_f(over_ten(when("x != 0", read("f(x)")))), "[1, 9]");
    EXPECT_EQ(box_of_f(over_ten(when("x < 4", read("0"), read("f(x)")))), "[4, 9]");
    EXPECT_EQ(
        box_of_f(over_ten(
            let("c", "x < 4", ir::IfThenElse::make(ir::Variable::make(Halide::Bool(), "c"), read("f(x)"))))),
        "[0, 3]");
}

TEST(Boxes, ABranchThatMayNeverBeTakenKeepsEndsThatCanInvert) {
    EXPECT_EQ(box_of_f(loop("x", "a", "1 + b - a", when("x == 3", read("f(x)")))), "[max(a, 3), min(b, 3)]");
}

TEST(Boxes, NarrowSubexpressionsAndTheirOperands) {
    const auto under = [](const std::string &condition, const std::string &index) {
        return box_of_f(over_ten(loop("r", "0", "3", when(condition, read("f(" + index + ")")))));
    };
    EXPECT_EQ(under("x + r < 10", "x + r"), "[0, 9]");
    EXPECT_EQ(under("x*x < 50", "x*x + 1"), "[1, 50]");
    EXPECT_EQ(under("x*3 + r < 10 && 3 < x*3", "x"), "[2, 3]");
    EXPECT_EQ(under("x/4 == 1", "x"), "[4, 7]");
    EXPECT_EQ(under("7 - x < 2", "x"), "[6, 9]");
    EXPECT_EQ(under("max(x, r) < 2", "x + r"), "[0, 2]");
    EXPECT_EQ(under("uint8(x) - (uint8)5 < (uint8)250", "x"), "[0, 9]");
}

TEST(Boxes, NarrowTheLetsThatDependOnAVariableInTheirOwnScope) {
    EXPECT_EQ(box_of_f(over_ten(let("z", "x + 2", when("x < 5", read("f(z)"))))), "[2, 6]");
    EXPECT_EQ(
        box_of_f(over_ten(let("y", "0", let("z", "x + y", let("y", "100", when("x < 5", read("f(z)"))))))),
        "[0, 4]");
    EXPECT_EQ(box_of_f(over_ten(when("x*x < 5", let("x", "x + 3", read("f(x*x)"))))), "[9, 144]");
}

TEST(Boxes, AReadInAConditionIsNotBelievedAcrossAWrite) {
    const std::string small = "0 <= g(0) && g(0) < 4";
    EXPECT_EQ(box_of_f(when(small, write("g(0)"))), "[0, 3]");
    EXPECT_EQ(box_of_f(when(
                  small, ir::Block::make(ir::Provide::make("g", {9}, {0}, ir::const_true()), write("g(0)")))),
              "[-inf, inf]");
}

TEST(Boxes, ALikelyTagMarksTheEndThatItFavoursInAnExpressionOnly) {
    IntervalScope scope;
    scope.push("x", {of("a"), of("b")});
    const Expr guarded = of("if_then_else(likely(x <= m), f(x))");
    const BoxQuery query{true, false, "", scope, {}};
    EXPECT_EQ(boundsmith::text_of(find_boxes(guarded, query)["f"][0]), "[a, min(likely(b), m)]");
    EXPECT_EQ(boundsmith::text_of(find_boxes(ir::Evaluate::make(guarded), query)["f"][0]), "[a, min(b, m)]");
}

TEST(Boxes, BothArmsOfASelectAreReadButOnlyOneOfAnIfThenElse) {
    EXPECT_EQ(box_of_f(over_ten(read("select(x < 5, f(x), 0)"))), "[0, 9]");
    EXPECT_EQ(box_of_f(over_ten(read("if_then_else(x < 5, f(x), 0)"))), "[0, 4]");
    EXPECT_EQ(box_of_f(over_ten(read("if_then_else(x < 5, 0, f(x))"))), "[5, 9]");
    EXPECT_EQ(box_of_f(over_ten(read("f(select(x < 5, x, 0))"))), "[0, 4]");
    EXPECT_EQ(box_of_f(over_ten(write("x", "x < 5"))), "[0, 4]");
}

TEST(Boxes, AConditionOnArgumentsMakesABoxConditional) {
    EXPECT_EQ(box_of_f(when("p < 0", read("f(1)"))), "[1, 1] if (p < 0)");
    EXPECT_EQ(
        box_of_f(when("p < 0", read("f(1)"), read("f(5)"))), "[select(p < 0, 1, 5), select(p < 0, 1, 5)]");
    EXPECT_EQ(
        box_of_f(ir::Block::make(read("f(1)"), when("p < 0", read("f(5)")))), "[1, select(p < 0, 5, 1)]");
    EXPECT_EQ(box_of_f(when("p < 0", read("f(1)"), ir::AssertStmt::make(ir::const_false(), 0))), "[1, 1]");
    EXPECT_EQ(box_of_f(when("div_round_to_zero(1, p) < 0", read("f(1)"))), "[1, 1]");
    EXPECT_THAT(
        box_of_f(when("likely(p < 0)", read("f(1)"))), testing::HasSubstr(" if (uint1)likely(p < 0)"));
}

TEST(Boxes, ASharedReadCountsUnderEachBinding) {
    const Stmt shared = read("f(t)");
    EXPECT_EQ(box_of_f(ir::Block::make(let("t", "0", shared), let("t", "100", shared))), "[0, 100]");
}

TEST(Boxes, ADeclaredBoxLetsNoLoopVariableEscape) {
    const Expr func = ir::Variable::make(Halide::Handle(), "f");
    const Expr declared = ir::Call::make(
        Halide::Int(32), ir::Call::declare_box_touched, {func, of("x"), of("x + 1")}, ir::Call::Intrinsic);
    EXPECT_EQ(box_of_f(over_ten(ir::Evaluate::make(declared))), "[0, 10]");
}

TEST(Boxes, ConstantEndsTooFarApartForAnExtentAreUnbounded) {
    EXPECT_EQ(box_of_f(read("f(clamp(g(0), -2000000000, 2000000000))")), "[-inf, inf]");
}

TEST(Boxes, SurviveVeryDeepLetChainsAndStaySmall) {
    constexpr int depth = 30'000;
    const auto name = [](int i) { return "t" + std::to_string(i); };
    const auto variable = [&](int i) { return ir::Variable::make(Halide::Int(32), name(i)); };
    std::vector<Stmt> nest{read("f(" + name(depth) + ")")};
    for (int i = depth; i > 0; i--) {
        nest.push_back(ir::LetStmt::make(name(i), variable(i - 1) + 1, nest.back()));
    }
    EXPECT_EQ(box_of_f(loop(name(0), "a", "4", nest.back())), "[(a + 30000), (a + 30003)]");
    // From the outside in, since Halide frees a statement by recursion.
    while (!nest.empty()) {
        nest.pop_back();
    }
}

TEST(BoxAlgebra, UnionFollowsWhichBoxesAreInUse) {
    EXPECT_EQ(text_of(boundsmith::box_union(box("0", "a"), box("-1", "a + 2"))), "[-1, (a + 2)]");
    EXPECT_EQ(text_of(boundsmith::box_union(box("0", ""), box("1", "2"))), "[0, inf]");
    EXPECT_EQ(text_of(boundsmith::box_union(Box(), box("1", "2", "p < 0"))), "[1, 2] if (p < 0)");
    EXPECT_EQ(text_of(boundsmith::box_union(box("0", "1", "p < 0"), box("0", "5", "!(p < 0)"))),
              "[0, select(p < 0, 1, 5)]");
    const Box either = boundsmith::box_union(box("0", "1", "p < 0"), box("4", "5", "q < 0"));
    const auto at = [&](int p, int q) {
        const std::map<std::string, Expr> values{{"p", p}, {"q", q}};
        Box given(
            {HalideInterval(ir::substitute(values, either[0].min), ir::substitute(values, either[0].max))});
        return ir::can_prove(ir::substitute(values, either.used)) ? text_of(given) : "unused";
    };
    EXPECT_EQ(at(-1, -1) + at(-1, 0) + at(0, -1) + at(0, 0), "[0, 5][0, 1][4, 5]unused");
    EXPECT_THROW(boundsmith::box_union(box("0", "1"), Box(2)), Halide::InternalError);
}

TEST(BoxAlgebra, IntersectionAndOverlapAllowMissingEnds) {
    EXPECT_EQ(
        text_of(boundsmith::box_intersection(box("", "9", "p < 0"), box("2", ""))), "[2, 9] if (p < 0)");
    EXPECT_TRUE(boundsmith::box_intersection(Box(), box("0", "1")).empty());
    EXPECT_FALSE(boundsmith::boxes_overlap(box("", "a"), box("a + 1", "")));
    EXPECT_TRUE(boundsmith::boxes_overlap(box("", "a"), box("a", "")));
    EXPECT_TRUE(boundsmith::boxes_overlap(box("0", "a"), box("b", "9")));
    EXPECT_FALSE(boundsmith::boxes_overlap(box("0", "1", "p < 0"), box("0", "1", "0 < p")));
    EXPECT_FALSE(boundsmith::boxes_overlap(Box(), box("0", "1")));
}

TEST(BoxAlgebra, ContainmentMustBeProved) {
    EXPECT_TRUE(boundsmith::box_contains(box("a - 1", ""), box("a", "b")));
    EXPECT_FALSE(boundsmith::box_contains(box("a", "b"), box("a", "")));
    EXPECT_FALSE(boundsmith::box_contains(box("0", "9", "p < 0"), box("1", "2")));
    EXPECT_TRUE(boundsmith::box_contains(box("0", "9", "p < 5"), box("1", "2", "p < 0")));
}

TEST(BoxAlgebra, ASpanIsNeverLessThanTheDistanceBetweenTheEnds) {
    const auto span = [](const std::string &lo, const std::string &hi) {
        return ir::simplify(boundsmith::span_of_bounds({of(lo), of(hi)}));
    };
    EXPECT_EQ(to_string(span("max(min(a, m), 0) - b", "max(min(a + 7, m), 0) - b")), "7");
    const std::map<std::string, Expr> inverted{{"p", 10}, {"q", 5}};
    EXPECT_EQ(to_string(ir::simplify(ir::substitute(inverted, span("min(p, 0)", "min(q, 0)")))), "0");
    EXPECT_EQ(to_string(span("(int8)-100", "(int8)100")), "200");
}

TEST(ConstantBounds, AreLiteralsOrMissingAndSeeCorrelations) {
    IntervalScope scope;
    scope.push("x", {0, 9});
    scope.push("y", {0, of("n")});
    const auto constant = [&](const std::string &text) {
        return boundsmith::text_of(boundsmith::find_constant_bounds(of(text), scope));
    };
    EXPECT_EQ(constant("x*2 + 1"), "[1, 19]");
    EXPECT_EQ(constant("x + y"), "[0, inf]");
    EXPECT_EQ(constant("min(p, 8)"), "[-inf, 8]");
    EXPECT_EQ(constant("(p + x) - p"), "[0, 9]");
    EXPECT_EQ(constant("min(likely(p + 7), q) - p"), "[-inf, 7]");
    EXPECT_EQ(constant("int64(x)*int64(x + 1)"), "[0, 90]");
}

} // namespace
} // namespace boundsmith
