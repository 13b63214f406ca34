#pragma once

#include "src/sanitizer/checks.h"

namespace boundsmith::sanitizer {

// Flattening sizes hoisted storage by one more bounds query. This checks, in the flattened statement, that
// each realization fits in it.
Stmt with_hoisted_sizes_checked(const Stmt &stmt, Checks &checks);

} // namespace boundsmith::sanitizer
