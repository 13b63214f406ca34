// Runs the last statement of a lowering once on terms. One unknown stands for any lane of a vector.
#pragma once

#include "verifier/statements/trace.h"

namespace boundsmith {

struct FlatAccess {
    std::string buffer;
    bool is_store;
    Value index;
    PathId path;
    std::vector<Num> extents;
    // Empty for an allocation, which is dense.
    std::vector<Num> strides{};
    // Elements past its end that may be loaded.
    int padding = 0;
    Cond is_allocated = true;
};

// An input's or an output's.
struct BufferShape {
    size_t dimensions;
    bool is_input;
};
using BuffersByName = std::map<std::string, BufferShape>;

// `start` has what is assumed of the caller.
std::vector<FlatAccess>
run_flat(const Halide::Internal::Stmt &stmt, Unknowns &unknowns, const BuffersByName &buffers, PathId start,
         RunOptions options);

} // namespace boundsmith
