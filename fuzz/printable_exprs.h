// What the parser's property tests and its fuzzer share: expressions to print, and the check of a
// parsed text against Halide's printer.
#pragma once

#include <Halide.h>
#include <rapidcheck.h>

#include <optional>
#include <string>
#include <string_view>

namespace boundsmith {

std::string printed(const Halide::Expr &expr);

// The printer changes notation at 1e-6, and rounding to six decimals can carry a float across.
bool has_float_on_notation_threshold(std::string_view text);

// Well-typed trees of every node kind, type and intrinsic, each fully determined by its printed
// form. Calls come from Halide's front end wherever it has a function for them.
rc::Gen<Halide::Expr> printable_exprs();

// Reads any text as an expression and as a variable. Each reading must either fail with a
// displayable ParseError, or give trees that print and parse again. Returns what went wrong.
std::optional<std::string> find_parser_fault(std::string_view text);

} // namespace boundsmith
