// Halide's other analyses of ranges, in terms of the engine.
#include "src/ir/halide_version.h"
#include "src/ranges/residues.h"
#include "src/ranges/slopes.h"
#include "src/ranges/solver.h"

namespace Halide::Internal {

// The signatures are Halide's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

ConstantInterval derivative_bounds(const Expr &expr, Name variable, Constants slopes) {
    return boundsmith::slope_of(expr, variable, slopes);
}

Monotonic is_monotonic(const Expr &expr, Name variable, Constants slopes) {
    return boundsmith::direction_of(boundsmith::slope_of(expr, variable, slopes));
}

Monotonic is_monotonic(const Expr &expr, Name variable, const Scope<Monotonic> &directions) {
    return boundsmith::direction_of(
        boundsmith::slope_of(expr, variable, boundsmith::slopes_towards(directions)));
}

SolverResult solve_expression(const Expr &expr, Name variable, const Scope<Expr> &definitions) {
    return boundsmith::solve_for(expr, variable, definitions);
}

Interval solve_for_inner_interval(const Expr &condition, Name variable) {
    return boundsmith::interval_where(condition, variable, boundsmith::Fit::inner);
}

Interval solve_for_outer_interval(const Expr &condition, Name variable) {
    return boundsmith::interval_where(condition, variable, boundsmith::Fit::outer);
}

Expr and_condition_over_domain(const Expr &condition, InScope scope) {
    return boundsmith::condition_for_all(condition, scope);
}

Expr or_condition_over_domain(const Expr &condition, InScope scope) {
    return boundsmith::condition_for_any(condition, scope);
}

ConstantInterval constant_integer_bounds(
    const Expr &expr, Constants names,
    ConstantsCache cache BOUNDSMITH_WITH_VALUES(, const FuncValueBounds *values)) {
    return boundsmith::ConstantRanges(names, cache BOUNDSMITH_WITH_VALUES(, values)).interval_of(expr);
}

ModulusRemainder modulus_remainder(const Expr &expr) {
    return boundsmith::residue_of(expr, Scope<ModulusRemainder>::empty_scope());
}

ModulusRemainder modulus_remainder(const Expr &expr, const Scope<ModulusRemainder> &names) {
    return boundsmith::residue_of(expr, names);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

} // namespace Halide::Internal
