// The typing of everything written as name(arguments), casts aside.
#pragma once

#include "verifier/parser/operand.h"

#include <limits>
#include <vector>

namespace boundsmith::parser {

inline constexpr size_t any_number = std::numeric_limits<size_t>::max();

struct CallSite {
    std::string_view name; // As written.
    size_t position;
    std::optional<Halide::Type> prefix;
    std::vector<Operand> args;

    void require_arity(size_t fewest, size_t most) const;
    std::vector<Halide::Expr> exprs() const;

    // Unifies `count` arguments, or all the rest, from the one numbered `first`.
    Halide::Type unify_args(Domain domain, size_t first = 0, size_t count = std::dynamic_extent);

    // Throws "'name' <complaint>", pointing at the call or at one argument.
    [[noreturn]] void fail(std::string_view complaint) const;
    [[noreturn]] void fail_at(size_t arg, std::string_view complaint) const;
};

// A call that Halide gives a meaning to. These four return an undefined Expr for any other name.
Halide::Expr make_known_call(CallSite &site);
Halide::Expr make_intrinsic(std::string_view name, CallSite &site);
Halide::Expr make_math_call(CallSite &site);
Halide::Expr make_vector_form(CallSite &site);

// A call to a Func or an extern function.
Halide::Expr make_opaque_call(const CallSite &site, Halide::Type type);

// The value of an operand that has to be a plain integer literal.
int64_t literal_integer(const Operand &operand, std::string_view what);

} // namespace boundsmith::parser
