// The assertion that the arithmetic of a buffer's region fits int32.
#pragma once

#include <Halide.h>

namespace boundsmith {

Halide::Internal::Stmt overflow_check(const Halide::Expr &fits, const std::string &buffer);

// For one of those assertions, the buffer whose region it is about.
std::optional<std::string> region_checked_by(const Halide::Internal::AssertStmt &assertion);

} // namespace boundsmith
