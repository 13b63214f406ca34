#include "verifier/parser/calls.h"

#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <algorithm>

namespace boundsmith::parser {
namespace {

using namespace Halide::Internal;
using Halide::Expr;
using Halide::Type;

Expr make_select(CallSite &site) {
    site.require_arity(3, 3);
    const Type condition = site.unify_args(Domain::Booleans, 0, 1);
    const Type value = site.unify_args(Domain::Any, 1);
    if (condition.lanes() != value.lanes()) {
        site.fail_at(0, fmt::format("needs a condition with as many lanes as its {} values, not {}",
                                    type_name(value), type_name(condition)));
    }
    return Select::make(site.args[0].expr(), site.args[1].expr(), site.args[2].expr());
}

Expr make_scalar_form(CallSite &site) {
    if (site.name == "select") {
        return make_select(site);
    }
    if (site.name == "min" || site.name == "max") {
        site.require_arity(2, 2);
        site.unify_args(Domain::Numbers);
        return (site.name == "min" ? Min::make : Max::make)(site.args[0].expr(), site.args[1].expr());
    }
    if (site.name == "clamp") {
        site.require_arity(3, 3);
        site.unify_args(Domain::Numbers);
        return Max::make(Min::make(site.args[0].expr(), site.args[2].expr()), site.args[1].expr());
    }
    return {};
}

} // namespace

void CallSite::require_arity(size_t fewest, size_t most) const {
    if (args.size() >= fewest && args.size() <= most) {
        return;
    }
    const std::string count =
        most == fewest ? fmt::format("{}", fewest)
        : most == any_number
            ? fmt::format("at least {}", fewest)
            : fmt::format("{} to {}", fewest, most);
    const bool singular = (most == any_number ? fewest : most) == 1;
    fail(fmt::format("takes {} argument{}, not {}", count, singular ? "" : "s", args.size()));
}

std::vector<Expr> CallSite::exprs() const {
    std::vector<Expr> result;
    result.reserve(args.size());
    for (const Operand &arg : args) {
        result.push_back(arg.expr());
    }
    return result;
}

Type CallSite::unify_args(Domain domain, size_t first, size_t count) {
    return unify(std::span(args).subspan(first, count), domain, name);
}

void CallSite::fail(std::string_view complaint) const {
    throw ParseError(position, fmt::format("{} {}", in_quotes(name), complaint));
}

void CallSite::fail_at(size_t arg, std::string_view complaint) const {
    throw ParseError(args[arg].position(), fmt::format("{} {}", in_quotes(name), complaint));
}

Expr make_known_call(CallSite &site) {
    Expr call = make_scalar_form(site);
    call = call.defined() ? call : make_vector_form(site);
    call = call.defined() ? call : make_math_call(site);
    call = call.defined() ? call : make_intrinsic(site.name, site);
    if (call.defined() && site.prefix && *site.prefix != call.type()) {
        site.fail(fmt::format(
            "gives {} here, but its prefix says {}", type_name(call.type()), type_name(*site.prefix)));
    }
    return call;
}

Expr make_opaque_call(const CallSite &site, Type type) {
    const bool is_runtime_function = site.name.starts_with("halide_") || site.name.starts_with("_halide_");
    const bool could_be_func =
        type.is_scalar() && !type.is_handle() && !is_runtime_function &&
        std::all_of(site.args.begin(), site.args.end(), [](const Operand &arg) {
            return arg.type() == Halide::Int(32);
        });
    return Call::make(
        type, std::string(site.name), site.exprs(), could_be_func ? Call::Halide : Call::Extern);
}

int64_t literal_integer(const Operand &operand, std::string_view what) {
    if (const auto value = operand.number() ? operand.number()->as_int64() : std::nullopt) {
        return *value;
    }
    throw ParseError(operand.position(), in_quotes(what) + " needs a plain integer literal here");
}

} // namespace boundsmith::parser
