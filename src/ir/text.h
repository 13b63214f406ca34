#pragma once

#include <Halide.h>

namespace boundsmith {

// As Halide 21 prints it, whichever Halide this is, since files hold this text.
std::string to_string(const Halide::Expr &expr);
std::string to_string(const Halide::Internal::Interval &bounds);

// What went wrong, without the lines that say where in Halide's source.
std::string gist_of(const Halide::Error &error);

} // namespace boundsmith
