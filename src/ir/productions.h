// Which Funcs a statement computes, before storage is flattened.
#pragma once

#include <Halide.h>

namespace boundsmith {

// How many places in it produce each Func.
std::map<std::string, int> productions_in(const Halide::Internal::Stmt &stmt);

std::set<std::string> funcs_written_in(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
