// Puts one query to Halide's own analyses. This text is also compiled against other Halides, as a program
// that answers a line with a line, so it needs nothing but Halide.h and C++17.
#pragma once

#include <Halide.h>

#include <iomanip>
#include <iostream>
#include <sstream>

namespace stock_answers {

namespace ir = Halide::Internal;
using Halide::Expr;

// Whatever an analysis knows of a name, or says, is a pair of expressions: two ends, a modulus and a
// remainder, or one thing twice.
struct Query {
    std::string analysis;
    Expr expr;
    std::string variable{};
    std::map<std::string, ir::Interval> scope{};
};

// That Halide has no such intrinsic or function.
struct Absent {};

inline ir::Interval as_pair(const ir::Interval &ends) {
    return ends;
}
inline ir::Interval as_pair(const Expr &expr) {
    return {expr, expr};
}
inline ir::Interval as_pair(ir::Monotonic direction) {
    return as_pair(Expr(static_cast<int64_t>(direction)));
}
inline ir::Interval as_pair(const ir::ModulusRemainder &residue) {
    return {Expr(residue.modulus), Expr(residue.remainder)};
}
inline ir::Interval as_pair(const ir::ConstantInterval &ends) {
    return {ends.min_defined ? Expr(ends.min) : ir::Interval::neg_inf(),
            ends.max_defined ? Expr(ends.max) : ir::Interval::pos_inf()};
}

template <class Value>
Value from_pair(const ir::Interval &pair) {
    const auto number = [](const Expr &end) { return end.as<ir::IntImm>()->value; };
    if constexpr (std::is_same_v<Value, ir::Monotonic>) {
        return static_cast<ir::Monotonic>(number(pair.min));
    } else if constexpr (std::is_same_v<Value, ir::ModulusRemainder>) {
        return {number(pair.min), number(pair.max)};
    } else if constexpr (std::is_same_v<Value, ir::ConstantInterval>) {
        ir::ConstantInterval ends;
        ends.min_defined = pair.has_lower_bound();
        ends.max_defined = pair.has_upper_bound();
        ends.min = ends.min_defined ? number(pair.min) : 0;
        ends.max = ends.max_defined ? number(pair.max) : 0;
        return ends;
    } else {
        return pair;
    }
}

template <class Value>
ir::Scope<Value> scope_of(const Query &query) {
    ir::Scope<Value> scope;
    for (const auto &[name, pair] : query.scope) {
        scope.push(name, from_pair<Value>(pair));
    }
    return scope;
}

template <class Scope>
auto condition_for_any(const Expr &condition, const Scope &scope)
    -> decltype(or_condition_over_domain(condition, scope)) {
    return or_condition_over_domain(condition, scope);
}
template <class... Any>
Expr condition_for_any(const Any &.../*ignored*/) {
    throw Absent();
}

// Throws Absent, or what Halide throws.
inline ir::Interval answer(const Query &query) {
    const auto &[analysis, expr, variable, scope] = query;
    if (analysis == "derivative_bounds") {
        return as_pair(ir::derivative_bounds(expr, variable, scope_of<ir::ConstantInterval>(query)));
    }
    if (analysis == "is_monotonic") {
        return as_pair(ir::is_monotonic(expr, variable, scope_of<ir::Monotonic>(query)));
    }
    if (analysis == "constant_integer_bounds") {
        return as_pair(ir::constant_integer_bounds(expr, scope_of<ir::ConstantInterval>(query)));
    }
    if (analysis == "modulus_remainder") {
        return as_pair(ir::modulus_remainder(expr, scope_of<ir::ModulusRemainder>(query)));
    }
    if (analysis == "and_condition_over_domain") {
        return as_pair(ir::and_condition_over_domain(expr, scope_of<ir::Interval>(query)));
    }
    if (analysis == "or_condition_over_domain") {
        return as_pair(condition_for_any(expr, scope_of<ir::Interval>(query)));
    }
    if (analysis == "solve_expression") {
        return as_pair(ir::solve_expression(expr, variable).result);
    }
    if (analysis == "solve_for_inner_interval") {
        return ir::solve_for_inner_interval(expr, variable);
    }
    return analysis == "solve_for_outer_interval"
               ? ir::solve_for_outer_interval(expr, variable)
               : ir::bounds_of_expr_in_scope(expr, scope_of<ir::Interval>(query));
}

} // namespace stock_answers
