#pragma once

#include <Halide.h>

namespace boundsmith {

// One value of a Func in terms of argument_name(), with each Func that it calls inlined. Undefined unless all
// of them are pure, and it comes to no more than `most_nodes`.
Halide::Expr inlined_definition(const Halide::Internal::Function &func, size_t element, size_t most_nodes);

} // namespace boundsmith
