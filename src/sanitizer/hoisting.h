// Takes checks out of the loops that do the work, where the engine's proved rules allow it.
#pragma once

#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

// A check that depends on no loaded value moves to a copy of its loops that does nothing else. The copy comes
// first, and runs only if the bounds of some check's operands leave room for it to fail.
Stmt with_checks_hoisted(const Stmt &stmt);

} // namespace boundsmith::sanitizer
