// The rules are proved, but the walks that apply them are not. So they are tested against values and by Z3.
#include "fuzz/generate/expressions.h"
#include "src/ranges/residues.h"
#include "src/ranges/slopes.h"
#include "src/ranges/solver.h"
#include "verifier/audit/audit.h"
#include "verifier/parser/parser.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

std::optional<Num> value_at(const Expr &expr, const Problem &problem, const Model &values) {
    Evaluator evaluator;
    problem.bind(evaluator, values);
    const Value value = evaluator.evaluate(expr);
    return value.defined.is_true() ? std::optional(value.lanes.at(0)) : std::nullopt;
}

bool lies_in(const Num &value, const ConstantInterval &interval) {
    return (!interval.min_defined || (value >= interval.min).is_true()) &&
           (!interval.max_defined || (value <= interval.max).is_true());
}

int pick(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Expr named(const std::string &name) {
    return ir::Variable::make(Halide::Int(32), name);
}

Expr any_test(int depth);

// What indices are made of.
Expr any_index(int depth) {
    const auto part = [&] { return any_index(depth - 1); };
    Expr first = depth == 0 ? named("x") : part();
    switch (depth == 0 ? pick(0, 3) : pick(4, 13)) {
    case 0:
        return pick(-9, 9);
    case 1:
        return named("y");
    case 4:
    case 5:
        return first + part();
    case 6:
        return first - part();
    case 7:
        return first * pick(-4, 4);
    case 8:
        return first / pick(-4, 4);
    case 9:
        return Halide::min(first, part());
    case 10:
        return Halide::max(first, part());
    case 11:
        return pick(0, 1) == 0 ? first % pick(1, 6)
                               : Halide::cast<int32_t>(Halide::cast<uint8_t>(first) + pick(0, 255));
    case 12:
        return Halide::select(any_test(depth - 1), first, part());
    case 13: {
        const std::string name = "z" + std::to_string(depth);
        return ir::Let::make(name, first, Halide::max(named(name), part()) + named(name));
    }
    default:
        return first;
    }
}

Expr any_test(int depth) {
    const int kind = pick(0, depth == 0 ? 5 : 9);
    if (kind > 5) {
        const Expr first = any_test(depth - 1);
        return kind == 9 ? !first
                         : std::array{ir::And::make, ir::Or::make, ir::EQ::make}.at(
                               static_cast<size_t>(kind - 6))(first, any_test(depth - 1));
    }
    const Expr first = any_index(depth);
    return std::array{ir::LT::make, ir::LE::make, ir::GT::make, ir::GE::make, ir::EQ::make, ir::NE::make}.at(
        static_cast<size_t>(kind))(first, any_index(depth / 2));
}

Num index_at(const Expr &expr, int x, int y) {
    static const Problem problem{{}, {{"x", types::int32, {}, {}}, {"y", types::int32, {}, {}}}};
    const std::optional<Num> value = value_at(expr, problem, {{"x", x}, {"y", y}});
    RC_ASSERT(value.has_value());
    return value.value_or(0);
}

constexpr int reach = 12;

TEST(RangeProperty, ConstantBoundsAndResiduesHoldOfAnyExpression) {
    size_t known = 0;
    EXPECT_TRUE(rc::check([&] {
        const fuzz::ExpressionCase drawn = *fuzz::expressions();
        const Expr &expr = drawn.problem.expr;
        const std::optional<Num> value = value_at(expr, drawn.problem, drawn.values);
        if (value && !value->is_real()) {
            RC_ASSERT(lies_in(*value, ConstantRanges().interval_of(expr)));
            const ModulusRemainder residue = residue_of(expr, ir::Scope<ModulusRemainder>::empty_scope());
            known += residue.modulus != 1 ? 1U : 0U;
            RC_ASSERT(
                ((residue.modulus == 0 ? *value : *value % residue.modulus) == residue.remainder).is_true());
        }
    }));
    EXPECT_GT(known, 10U);
}

TEST(RangeProperty, ASlopeAndAResidueHoldAtEveryStep) {
    size_t known = 0;
    EXPECT_TRUE(rc::check([&] {
        const Expr index = any_index(pick(1, 3));
        const ConstantInterval slope = slope_of(index, "x");
        const ModulusRemainder residue = residue_of(index, ir::Scope<ModulusRemainder>::empty_scope());
        RC_LOG() << index << " has the slope " << slope << " and " << residue << '\n';
        known += direction_of(slope) != ir::Monotonic::Unknown ? 1U : 0U;
        const int y = pick(-reach, reach);
        for (int x = -reach; x <= reach; x++) {
            const Num value = index_at(index, x, y);
            RC_ASSERT(lies_in(index_at(index, x + 1, y) - value, slope));
            RC_ASSERT(
                ((residue.modulus == 0 ? value : value % residue.modulus) == residue.remainder).is_true());
        }
    }));
    EXPECT_GT(known, 500U);
}

TEST(RangeProperty, AConditionKeepsItsValueAndLiesBetweenItsIntervals) {
    size_t solved = 0;
    EXPECT_TRUE(rc::check([&] {
        const Expr test = any_test(pick(0, 2));
        const SolvingPass pass(ir::Evaluate::make(test), SolvingPass::Results::ideal);
        const Expr rearranged = solve_for(test, "x", ir::Scope<Expr>::empty_scope()).result;
        const ir::Interval inner = interval_where(test, "x", Fit::inner);
        const ir::Interval outer = interval_where(test, "x", Fit::outer);
        RC_LOG() << test << " gives " << rearranged << ", " << inner << " and " << outer << '\n';
        solved += outer.is_everything() ? 0U : 1U;
        const int y = pick(-reach, reach);
        for (int x = -reach; x <= reach; x++) {
            const auto holds = [&](const ir::Interval &interval) {
                return !interval.is_empty() &&
                       (!interval.has_lower_bound() || (index_at(interval.min, x + 99, y) <= x).is_true()) &&
                       (!interval.has_upper_bound() || (index_at(interval.max, x + 99, y) >= x).is_true());
            };
            const bool is_true = (index_at(test, x, y) == 1).is_true();
            RC_ASSERT((index_at(rearranged, x, y) == 1).is_true() == is_true);
            RC_ASSERT((is_true ? holds(outer) : !holds(inner)));
        }
    }));
    EXPECT_GT(solved, 300U);
}

TEST(Ranges, AQuotientByANegativeNumberFalls) {
    EXPECT_EQ(direction_of(slope_of(named("x") * 5 / -4, "x")), ir::Monotonic::Decreasing);
    EXPECT_EQ(slope_of(named("x") * 5 / -4, "x"), ConstantInterval(-2, -1));
}

TEST(Ranges, AnOperationThatWrapsHasItsWholeType) {
    const Expr high = Halide::max(ir::Variable::make(Halide::UInt(8), "x"), 250);
    const Expr one = ir::make_one(Halide::UInt(8));
    for (const Expr &wraps : {high + 10, 9 - high, high * 2, high << one}) {
        EXPECT_EQ(ConstantRanges().interval_of(wraps), ConstantInterval(0, 255)) << wraps;
    }
    EXPECT_EQ(ConstantRanges().interval_of(high - 10), ConstantInterval(240, 245));
}

TEST(Ranges, NoRearrangementOverflowsWhereTheOriginalDidNot) {
    const Expr test = named("x") + 5 <= named("y");
    EXPECT_TRUE(ir::equal(solve_for(test, "x", ir::Scope<Expr>::empty_scope()).result, test));
    const ir::Interval inner = interval_where(test, "x", Fit::inner);
    const Problem problem{{}, {{"y", types::int32, {}, {}}}};
    EXPECT_EQ(value_at(inner.max, problem, {{"y", 9}}).value_or(0).to_string(), "4");
    const auto end_at_the_least = [&](const Expr &end) {
        return value_at(end, problem, {{"y", INT32_MIN}}).value_or(0);
    };
    EXPECT_TRUE((end_at_the_least(inner.max) < end_at_the_least(inner.min)).is_true());
}

// Loop partitioning needs this to take a lane's guard out of the steady state.
TEST(Ranges, ALanesGuardIsSolvedOnEitherSideOfAMinOrAMax) {
    const Expr lane = named("x") * 16 + 3;
    const Expr end = Halide::min(named("x") * 16 + 16, named("y"));
    const Expr start = Halide::max(named("x") * 16, named("y"));
    for (const Expr &guard : {lane <= end, end >= lane, !(lane > end), !(end < lane)}) {
        const ir::Interval inner = interval_where(guard, "x", Fit::inner);
        ASSERT_TRUE(inner.has_upper_bound() && !inner.is_empty()) << guard;
        EXPECT_EQ(index_at(inner.max, 0, 40).to_string(), "2") << guard;
    }
    for (const Expr &guard : {lane >= start, start <= lane}) {
        const ir::Interval inner = interval_where(guard, "x", Fit::inner);
        ASSERT_TRUE(inner.has_lower_bound() && !inner.is_empty()) << guard;
        EXPECT_EQ(index_at(inner.min, 0, 40).to_string(), "3") << guard;
    }
}

TEST(Ranges, TheAuditRefutesNoneOfTheEnginesAnswers) {
    AnswerCache cache;
    for (const AuditRow &row : audit({.jobs = 2, .stock = nullptr}, cache)) {
        EXPECT_FALSE(row.counterexample)
            << row.op << ": " << row.counterexample.value_or(Counterexample()).failure;
        EXPECT_EQ(row.undecided + row.errors, 0U) << row.op << " at " << row.type.name() << ": " << row.error;
    }
}

} // namespace
} // namespace boundsmith
