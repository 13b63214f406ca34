// The check of a parsed text against Halide's printer, for the property tests and the fuzzer.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace boundsmith {

// The printer changes notation at 1e-6, and rounding to six decimals can carry a float across.
bool has_float_on_notation_threshold(std::string_view text);

// Reads any text as an expression and as a variable. Each reading must either fail with a
// displayable ParseError, or give trees that print and parse again. Returns what went wrong.
std::optional<std::string> find_parser_fault(std::string_view text);

} // namespace boundsmith
