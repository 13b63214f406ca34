#pragma once

#include <Halide.h>

namespace boundsmith {

// A condition that no point meets leaves a region whose bounds are the wrong way round. A bounds query must
// then ask for an extent of zero, and not a negative one. It takes the statement that add_image_checks gives.
Halide::Internal::Stmt propose_no_negative_extent(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
