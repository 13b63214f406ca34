// A read of an input at a fixed position, as in in(x + offset(0)), is copied into bounds. Those are worked
// out before Halide has checked the input, or has copied it to the host.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Makes such reads safe. A bounds query on an input with no contents gets regions that hold for any contents,
// and with a device the input is first copied to the host.
Halide::Internal::Stmt guard_inputs_in_regions(const Halide::Internal::Stmt &stmt, bool has_device);

} // namespace boundsmith
