#include "verifier/parser/load.h"

#include "src/ir/halide_version.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

namespace boundsmith::parser {
namespace {

Halide::Expr predicate_of(LoadSite &site, int lanes) {
    if (!site.predicate) {
        return Halide::Internal::const_true(lanes);
    }
    site.predicate->adopt(Halide::Bool(lanes));
    if (site.predicate->type() != Halide::Bool(lanes)) {
        throw ParseError(
            site.predicate->position(),
            fmt::format("this load needs a predicate of type {}, not {}", type_name(Halide::Bool(lanes)),
                        type_name(site.predicate->type())));
    }
    return site.predicate->expr();
}

} // namespace

Operand make_load(LoadSite &site, const Names &names) {
    Operand &index = site.index;
    index.adopt(Halide::Int(32));
    require(Domain::Integers, index, site.name.text);
    const int lanes = index.type().lanes();
    const auto type = names.buffer_type(site.name, site.prefix, lanes);
    if (type && type->lanes() != lanes) {
        throw ParseError(
            index.position(),
            fmt::format("a load of {} needs an index with as many lanes, not {}", type_name(*type),
                        type_name(index.type())));
    }
    const Halide::Expr load = boundsmith::make_load(
        type.value_or(Halide::Int(32, lanes)), std::string(site.name.text), index.expr(),
        predicate_of(site, lanes), site.alignment);
    return type ? Operand(load, site.position) : Operand::untyped_load(load, site.position);
}

} // namespace boundsmith::parser
