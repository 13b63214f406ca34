#pragma once

#include <string>

namespace boundsmith {

// The outermost pass of Halide's on this thread's stack, such as "bounds_inference". "the program" if none
// is.
std::string calling_pass();

} // namespace boundsmith
