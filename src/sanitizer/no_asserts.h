#pragma once

#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

// Under no_asserts the sanitizer's own assertions must stay, so the feature is taken off the target, and this
// does its work. It drops the checks that a program may fail and still run rightly. Those that Halide's
// simplifier believes, such as a buffer's constraints, stay.
Stmt without_asserts(const Stmt &stmt);

} // namespace boundsmith::sanitizer
