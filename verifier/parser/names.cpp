#include "verifier/parser/names.h"

#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <algorithm>

namespace boundsmith::parser {
namespace {

using Halide::Type;

Type agreeing(const Token &name, Type known, std::string_view how, std::optional<Type> used) {
    if (used && *used != known) {
        throw ParseError(
            name.position, fmt::format("{} is {} as {}, but is used here as {}", in_quotes(name.text), how,
                                       type_name(known), type_name(*used)));
    }
    return known;
}

} // namespace

Halide::Expr Names::variable(const Token &name, std::optional<Type> prefix) {
    return Halide::Internal::Variable::make(type_of(name, prefix), std::string(name.text));
}

Type Names::type_of(const Token &name, std::optional<Type> prefix) {
    for (auto let = lets_.rbegin(); let != lets_.rend(); ++let) {
        if (name.text == let->first) {
            return agreeing(name, let->second, "bound by a let", prefix);
        }
    }
    const auto declaration = declared_.find(std::string(name.text));
    const Type type =
        declaration != declared_.end()
            ? agreeing(name, declaration->second, "declared", prefix)
            : prefix.value_or(default_type_);
    const Use &first = free_uses_.try_emplace(name.text, Use{type, name.position}).first->second;
    return agreeing(name, first.type, "used earlier", type);
}

std::optional<Type> Names::buffer_type(const Token &name, std::optional<Type> prefix, int lanes) const {
    const auto declaration = declared_.find(std::string(name.text));
    // A buffer's name also stands for its address, which says nothing about its elements.
    if (declaration == declared_.end() || declaration->second.is_handle()) {
        return prefix;
    }
    return agreeing(
        name, declaration->second.with_lanes(prefix ? prefix->lanes() : lanes), "declared", prefix);
}

bool Names::is_assumed(const Halide::Internal::Variable &variable) const {
    return variable.type == default_type_ && !declared_.contains(variable.name) &&
           std::none_of(lets_.begin(), lets_.end(), [&](const auto &let) {
               return let.first == variable.name;
           });
}

std::optional<size_t> Names::first_free_use(std::string_view name) const {
    const auto use = free_uses_.find(name);
    return use == free_uses_.end() ? std::nullopt : std::optional(use->second.position);
}

Halide::Expr without_shadowing(const Halide::Expr &expr) {
    using Halide::Internal::Evaluate;
    return Halide::Internal::uniquify_variable_names(Evaluate::make(expr)).as<Evaluate>()->value;
}

} // namespace boundsmith::parser
