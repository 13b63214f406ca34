// The walker is not proved, so it is tested on random trees, against values and not against other bounds.
#include "fuzz/generate/expressions.h"
#include "fuzz/oracle/compiled_bound.h"
#include "src/bounds/expr_bounds.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

Claim our_claim(const fuzz::ExpressionCase &ranged, bool constant_mode) {
    IntervalScope scope;
    ranged.push_onto(scope);
    return {ranged.problem,
            boundsmith::bounds_of_expr_in_scope(ranged.problem.expr, scope, {}, constant_mode)};
}

// Only an int32 or int64 operation may overflow in a bound, by the assumption affine-ends, or a float one.
bool bounds_are_defined(const Claim &claim, const Model &values) {
    Evaluator evaluator;
    claim.problem.bind(evaluator, values);
    return claim.bounds_are_defined(evaluator).is_true();
}

TEST(WalkerProperty, TheValueLiesInsideTheBounds) {
    size_t cases = 0;
    size_t checked = 0;
    EXPECT_TRUE(rc::check([&] {
        const fuzz::ExpressionCase ranged = *fuzz::expressions();
        for (const bool constant_mode : {false, true}) {
            const Claim claim = our_claim(ranged, constant_mode);
            RC_LOG() << "bounds: " << claim.bounds.min << " to " << claim.bounds.max << '\n';
            RC_ASSERT(!claim.is_escaped_at(ranged.values));
            cases++;
            checked += bounds_are_defined(claim, ranged.values) && !claim.bounds.is_everything() ? 1U : 0U;
        }
    }));
    EXPECT_GT(checked, cases * 2 / 3);
}

// Adds a variable that may be anything, and whose value is 0, so that the bounds often overflow.
fuzz::ExpressionCase with_a_wide_term(fuzz::ExpressionCase ranged, int least, int most) {
    const Expr term = ir::Variable::make(Halide::Int(32), "term");
    const Expr index = Halide::cast<int32_t>(ranged.problem.expr);
    ranged.problem.expr = Halide::min(index + term, index - term * 3) + term;
    for (const auto &[name, value] : {std::pair("term", 0), {"least", least}, {"most", most}}) {
        ranged.problem.variables.push_back({name, types::int32, {}, {}});
        ranged.values[name] = value;
    }
    RangedVariable &ranging = *(ranged.problem.variables.end() - 3);
    ranging.lo = ir::Variable::make(Halide::Int(32), "least");
    ranging.hi = ir::Variable::make(Halide::Int(32), "most");
    ranged.scoped.emplace_back("term");
    return ranged;
}

TEST(WalkerProperty, AnEndThatOverflowsIsRefusedOrIsStillRight) {
    size_t refused = 0;
    EXPECT_TRUE(rc::check([&] {
        const int least = INT32_MIN >> *rc::gen::element(0, 1, 2, 3, 20);
        const int most = INT32_MAX >> *rc::gen::element(0, 1, 2, 3, 20);
        const fuzz::ExpressionCase ranged = with_a_wide_term(*fuzz::expressions(), least, most);
        const HalideInterval bounds = our_claim(ranged, false).bounds;
        RC_LOG() << "bounds: " << bounds.min << " to " << bounds.max << '\n';
        const fuzz::CompiledBound lo = fuzz::compiled_bound(bounds.min, ranged.values);
        const fuzz::CompiledBound hi = fuzz::compiled_bound(bounds.max, ranged.values);
        const std::optional<Num> value = fuzz::compiled_bound(ranged.problem.expr, ranged.values).value;
        refused += lo.is_refused || hi.is_refused ? 1U : 0U;
        if (value && !value->is_real() && !lo.is_refused && !hi.is_refused) {
            RC_ASSERT((lo.value.value_or(*value) <= *value && *value <= hi.value.value_or(*value)).is_true());
        }
    }));
    EXPECT_GT(refused, 0U);
}

TEST(WalkerProperty, EndsAreScalarsOfTheRightTypeWithNoScopedVariable) {
    EXPECT_TRUE(rc::check([] {
        const fuzz::ExpressionCase ranged = *fuzz::expressions();
        const HalideInterval bounds = our_claim(ranged, false).bounds;
        for (const Expr &bound : {bounds.min, bounds.max}) {
            const bool is_missing =
                bound.same_as(HalideInterval::neg_inf()) || bound.same_as(HalideInterval::pos_inf());
            RC_ASSERT(is_missing || bound.type() == ranged.problem.expr.type());
            for (const std::string &name : ranged.scoped) {
                RC_ASSERT(!ir::expr_uses_var(bound, name));
            }
        }
        const Halide::Type type = ranged.problem.expr.type();
        RC_ASSERT(bounds.is_bounded() || type.is_float() || type.bits() > 16);
    }));
}

TEST(WalkerProperty, ConstantModeMentionsNoVariable) {
    EXPECT_TRUE(rc::check([] {
        const fuzz::ExpressionCase ranged = *fuzz::expressions();
        const HalideInterval bounds = our_claim(ranged, true).bounds;
        for (const RangedVariable &variable : ranged.problem.variables) {
            RC_ASSERT(!ir::expr_uses_var(bounds.min, variable.name) &&
                      !ir::expr_uses_var(bounds.max, variable.name));
        }
    }));
}

} // namespace
} // namespace boundsmith
