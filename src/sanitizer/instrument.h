// Adds the checks, while accesses still have one index for each dimension.
#pragma once

#include "src/sanitizer/checks.h"
#include "src/sanitizer/request.h"
#include "src/sanitizer/storage.h"

namespace boundsmith::sanitizer {

// It takes the statement that Halide would flatten next. `twins` gains the buffers that it adds.
Stmt instrumented(const Stmt &stmt, const std::vector<ir::Function> &outputs, const FuncsByName &funcs,
                  const Request &request, Checks &checks, Twins &twins);

} // namespace boundsmith::sanitizer
