// Takes one integer variable of a tape through thousands of values, on machine integers. It is only a sieve:
// the meanings judge whatever it finds.
#pragma once

#include "fuzz/oracle/tape.h"

namespace boundsmith::fuzz {

struct Swept {
    // Points at which the expression is defined.
    size_t checks = 0;
    // A value of the variable at which the result is not inside.
    std::optional<Num> escape;
};

// The tape must have been run. Checks nothing if the variable feeds a step that only the meanings know.
Swept sweep(Tape &tape, Tape::Slot variable, const Range &over, Tape::Slot result, const Range &inside);

} // namespace boundsmith::fuzz
