#pragma once

#include "fuzz/cases/case.h"

namespace boundsmith::fuzz {

// Throws std::invalid_argument unless every name, type and size in a case makes sense.
void check_well_formed(const Case &any);

} // namespace boundsmith::fuzz
