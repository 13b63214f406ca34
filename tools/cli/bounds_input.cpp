#include "tools/cli/bounds_input.h"

#include "src/bounds/expr_bounds.h"
#include "verifier/eval/claim.h"
#include "verifier/parser/parser.h"
#include "verifier/support/files.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

[[noreturn]] void
reject(std::string_view what, std::string_view text, size_t position, std::string_view message) {
    throw BadInput(fmt::format(
        "{}, {}: {}\n{}", what, describe_position(text, position), message, point_at(text, position)));
}

template <class Parse>
auto read(std::string_view what, const std::string &text, Parse parse) {
    try {
        return parse(text);
    } catch (const ParseError &error) {
        reject(what, text, error.position(), error.what());
    }
}

// So that a name has one type in every bound and in the expression.
void declare_variables_of(const Expr &bound, VariableTypes &declared) {
    if (const auto *variable = bound.as<Halide::Internal::Variable>()) {
        declared.emplace(variable->name, variable->type);
    }
    for (const Expr &child : children_of(bound)) {
        declare_variables_of(child, declared);
    }
}

// The parser sees only literal bounds. This also catches [2 + 3, 4].
bool is_inverted(const VariableRange &variable) {
    if (!variable.lo.defined() || !variable.hi.defined()) {
        return false;
    }
    const Expr inverted = Halide::Internal::LT::make(variable.hi, variable.lo);
    return Halide::Internal::is_const_one(
        boundsmith::bounds_of_expr_in_scope(inverted, IntervalScope::empty_scope()).min);
}

} // namespace

BoundsInput read_bounds_input(const BoundsArguments &arguments) {
    // A bound may mention a variable that is declared later, so all types are read before any bound.
    VariableTypes declared;
    for (const std::string &text : arguments.variables) {
        const std::string head = text.substr(0, text.find('='));
        try {
            const VariableRange variable = parse_variable(head);
            if (!declared.emplace(variable.name, variable.type).second) {
                reject("--var", text, 0, variable.name + " is declared twice");
            }
        } catch (const ParseError &error) {
            reject("--var", text, error.position(), error.what());
        }
    }
    BoundsInput input;
    for (const std::string &text : arguments.variables) {
        const VariableRange variable =
            read("--var", text, [&](const std::string &whole) { return parse_variable(whole, declared); });
        if (is_inverted(variable)) {
            reject("--var", text, text.find('=') + 1,
                   "the range is inverted: its lower end is above its upper end");
        }
        for (const Expr &bound : {variable.lo, variable.hi}) {
            if (bound.defined()) {
                declare_variables_of(bound, declared);
            }
        }
        // With no range it is only a declaration: like a Param, it has one value, which is not known.
        if (text.find('=') != std::string::npos) {
            input.scope.push(variable.name, interval_between(variable.lo, variable.hi));
        }
    }
    const bool is_in_a_file = !arguments.file.empty();
    if (!is_in_a_file && arguments.expression.empty()) {
        throw BadInput("EXPR is required, or else --file");
    }
    input.expr = read(
        is_in_a_file ? arguments.file : "EXPR",
        is_in_a_file ? read_file(arguments.file, max_text_bytes) : arguments.expression,
        [&](const std::string &whole) { return parse_expr(whole, declared); });
    return input;
}

} // namespace boundsmith
