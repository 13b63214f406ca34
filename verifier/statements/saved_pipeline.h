// A pipeline on its way to the process that runs witnesses.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Halide's serialization loses the ranges of Params and the constraints on buffers. These keep them, but for
// strides and alignment, since a witness's buffers are dense.
void save_pipeline(const std::vector<Halide::Internal::Function> &outputs,
                   std::vector<Halide::Internal::Stmt> requirements, const std::string &path);
Halide::Pipeline load_pipeline(const std::string &path);

} // namespace boundsmith
