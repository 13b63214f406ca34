// Turns checks into code, once loops have been vectorized.
#pragma once

#include "src/sanitizer/checks.h"

namespace boundsmith::sanitizer {

// On the host a check becomes an assertion. In a kernel it records its fault, and skips what it guards.
Stmt with_checks_as_code(const Stmt &stmt, Checks &checks);

} // namespace boundsmith::sanitizer
