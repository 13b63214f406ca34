// What a pipeline does, before it relies on a region, to make that region true.
#pragma once

#include <Halide.h>

namespace boundsmith {

// Halide works regions out in int32. This adds an assertion wherever a Param, a value read from an input or a
// large constant could make that overflow. It takes the statement that add_image_checks gives. Large checks
// are deferred, unless the statement must mean something as it stands.
Halide::Internal::Stmt check_regions_fit(const Halide::Internal::Stmt &stmt, bool may_defer);

} // namespace boundsmith
