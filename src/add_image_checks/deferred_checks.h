// A check can be several times the size of the region that it is about, and Halide's passes would simplify it
// again and again. So it travels through them as a call on its variables.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Forgets those of an earlier lowering on this thread.
void begin_deferring();
// A small expression comes back as it is.
Halide::Expr deferred(const Halide::Expr &value);
Halide::Internal::Stmt with_deferred_checks(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
