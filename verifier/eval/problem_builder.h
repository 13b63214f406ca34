// From an expression as a user gives it to one that can be evaluated: scalar variables, and no loads or
// calls.
#pragma once

#include "verifier/eval/claim.h"

namespace boundsmith {

class ProblemBuilder {
public:
    // A variable that is not in the scope may have any value, but only one.
    ProblemBuilder(const Expr &expr, const Halide::Internal::Scope<Halide::Internal::Interval> &scope);

    // Each lane of a vector variable is a variable. So is each load, and each call of a Func or an image.
    // Throws HasNoMeaning if a variable's type has no rules.
    const Problem &problem() const { return problem_; }

    // Throws HasNoMeaning if a bound reads anything that the expression does not.
    Claim claim(const Halide::Internal::Interval &bounds);

    // Whether every variable has constant or missing bounds. If not, the expression's are symbolic.
    bool has_constant_bounds() const { return has_constant_bounds_; }

private:
    class Rewriter;

    const Halide::Internal::Scope<Halide::Internal::Interval> &scope_;
    Problem problem_;
    std::map<Expr, Expr, Halide::Internal::IRGraphDeepCompare> stand_ins_;
    bool has_constant_bounds_ = true;
    bool is_complete_ = false;
};

} // namespace boundsmith
