// The spellings of types: `uint8x4`, `(void *)`, and either as a prefix.
#pragma once

#include "verifier/parser/lexer.h"

#include <Halide.h>

#include <cstdint>
#include <optional>
#include <string>

namespace boundsmith::parser {

std::string type_name(Halide::Type type);

// The types of parse_type, handles, and the 128-bit integers that widening 64 bits gives.
bool is_supported(Halide::Type type);

// Throws unless a vector may have this many lanes.
int checked_lanes(int64_t lanes, size_t position);

// Nothing for an ordinary name. Throws for a near miss such as `int7` or `float`, which would
// otherwise pass for a Func.
std::optional<Halide::Type> type_named_by(const Token &token);

// Consumes a parenthesized C pointer type, if one comes next.
std::optional<Halide::Type> accept_handle_type(TokenStream &tokens);

// Consumes `(uint8)`, `(void *)` or `((void *))`, if one comes next.
std::optional<Halide::Type> accept_type_prefix(TokenStream &tokens);

} // namespace boundsmith::parser
