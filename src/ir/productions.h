// Which Funcs a statement computes, before storage is flattened.
#pragma once

#include <Halide.h>

namespace boundsmith {

// How many places in it produce each Func.
std::map<std::string, int> productions_in(const Halide::Internal::Stmt &stmt);

std::set<std::string> funcs_written_in(const Halide::Internal::Stmt &stmt);

// Whether a stage other than the Func's own loads it, or is handed its buffer.
bool is_used_in(const Halide::Internal::Stmt &stmt, const std::string &func);

} // namespace boundsmith
