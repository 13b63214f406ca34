// The typing of name[index].
#pragma once

#include "verifier/parser/names.h"
#include "verifier/parser/operand.h"

namespace boundsmith::parser {

struct LoadSite {
    const Token &name;
    size_t position;
    std::optional<Halide::Type> prefix;
    Operand index;
    Halide::Internal::ModulusRemainder alignment;
    std::optional<Operand> predicate;
};

Operand make_load(LoadSite &site, const Names &names);

} // namespace boundsmith::parser
