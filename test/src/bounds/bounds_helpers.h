// Bounds of expressions that are written as text.
#pragma once

#include "src/bounds/expr_bounds.h"
#include "verifier/eval/claim.h"
#include "verifier/parser/parser.h"

namespace boundsmith {

// A literal as its number, a missing bound as an infinity, and anything else as Halide prints it.
inline std::string text_of(const HalideInterval &bounds) {
    const auto text = [](const Expr &bound) {
        const std::optional<Num> literal = literal_value(bound);
        return literal ? literal->to_string() : to_string(bound);
    };
    return "[" + (bounds.has_lower_bound() ? text(bounds.min) : "-inf") + ", " +
           (bounds.has_upper_bound() ? text(bounds.max) : "inf") + "]";
}

inline HalideInterval
raw_bounds(const std::string &expr, const std::vector<std::string> &variables, bool constant_mode = false) {
    IntervalScope scope;
    VariableTypes declared;
    for (const std::string &text : variables) {
        const VariableRange variable = parse_variable(text, declared);
        declared[variable.name] = variable.type;
        if (text.find('=') != std::string::npos) {
            scope.push(variable.name, interval_between(variable.lo, variable.hi));
        }
    }
    return boundsmith::bounds_of_expr_in_scope(parse_expr(expr, declared), scope, {}, constant_mode);
}

// Not simplified, so the text shows the shape of each bound.
inline std::string bounds(const std::string &expr, const std::vector<std::string> &variables = {}) {
    return text_of(raw_bounds(expr, variables));
}

} // namespace boundsmith
