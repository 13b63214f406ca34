// The coordinates that a buffer holds.
#pragma once

#include "src/ir/children.h"

namespace boundsmith {

// Of an input or an output, in terms of its fields.
Halide::Internal::Box box_of_buffer(const std::string &name, size_t dimensions, const Halide::Buffer<> &image,
                                    const Halide::Parameter &param);

inline Halide::Internal::Box box_of_input(const Halide::Internal::Call &read) {
    return box_of_buffer(read.name, read.args.size(), read.image, read.param);
}

Halide::Internal::Box box_of_allocation(const Halide::Internal::Realize &storage);

Expr is_inside(const std::vector<Expr> &site, const Halide::Internal::Box &box);

} // namespace boundsmith
