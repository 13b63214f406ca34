// Parts of a case as C++ source.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/oracle/harness.h"

namespace boundsmith::fuzz {

// "uint8_t", and "UInt(8)".
std::string cpp_type(Type type);
std::string halide_type(Type type);
std::string cpp_number(Type type, const Num &value);

// With Halide's operators where it has them. `tuples` are the Funcs that have several values.
std::string cpp_expr(const Expr &expr, const std::set<std::string> &tuples = {});
// An initializer of a harness::Trial.
std::string cpp_trial(const harness::Trial &trial);
// Comment lines, whatever the text holds.
std::string cpp_comment(const std::string &text);

} // namespace boundsmith::fuzz
