// The type of each name: let-bound, declared, prefixed or by default, in that order.
#pragma once

#include "verifier/parser/lexer.h"
#include "verifier/parser/parser.h"

#include <optional>
#include <vector>

namespace boundsmith::parser {

class Names {
public:
    Names(const VariableTypes &declared, Halide::Type default_type)
        : declared_(declared), default_type_(default_type) {}

    void bind(std::string_view name, Halide::Type type) { lets_.emplace_back(name, type); }
    void unbind_innermost() { lets_.pop_back(); }

    // Throws if this use contradicts a binding, a declaration or an earlier use.
    Halide::Expr variable(const Token &name, std::optional<Halide::Type> prefix);

    // The type of a load or opaque call, if its prefix or a declaration gives one.
    std::optional<Halide::Type>
    buffer_type(const Token &name, std::optional<Halide::Type> prefix, int lanes) const;

    // Whether nothing but the default gives the variable its type.
    bool is_assumed(const Halide::Internal::Variable &variable) const;

    // Where the name first appears outside any let that binds it.
    std::optional<size_t> first_free_use(std::string_view name) const;

private:
    struct Use {
        Halide::Type type;
        size_t position;
    };

    Halide::Type type_of(const Token &name, std::optional<Halide::Type> prefix);

    const VariableTypes &declared_;
    Halide::Type default_type_;
    std::vector<std::pair<std::string_view, Halide::Type>> lets_;
    std::map<std::string_view, Use> free_uses_;
};

// Renames each let that hides another variable. Halide's simplifier assumes that there are none,
// and recurses without end on `let x = x in x`.
Halide::Expr without_shadowing(const Halide::Expr &expr);

} // namespace boundsmith::parser
