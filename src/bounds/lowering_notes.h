// What is learnt of a pipeline from the clamp pass on, for later passes on the same thread. Halide hands
// those nothing that could carry it.
#pragma once

#include "src/bounds/value_table.h"

namespace boundsmith {

struct LoweringNotes {
    // The doubts about each Func's bounds, and none of the bounds.
    FuncValueBounds doubts;
    // Whether a kernel of the program's own saturates in 64 bits, so that ours cannot be told from it.
    bool kernels_have_own_wide_integers = false;
    // Whether a condition has narrowed a read, which may leave a region with no point.
    bool may_have_empty_regions = false;

    static LoweringNotes &of_this_thread() {
        thread_local LoweringNotes notes;
        return notes;
    }
};

} // namespace boundsmith
