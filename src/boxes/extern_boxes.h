// The accesses that are not calls of a Func: an extern stage's declared box, and the sides of a buffer copy.
#pragma once

#include "src/bounds/walker.h"
#include "src/boxes/deduced_box.h"

namespace boundsmith {

struct WantedAccesses {
    bool reads;
    bool writes;
    // Empty for every name.
    std::string_view only;
};

std::vector<std::pair<std::string, DeducedBox>>
extern_boxes(const Halide::Internal::Call &call, WantedAccesses wanted, Walker &walker, Place place);

} // namespace boundsmith
