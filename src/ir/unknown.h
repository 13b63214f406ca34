// What a Halide may have that this release does not know. None of it is ever passed over.
#pragma once

#include <Halide.h>

#include <span>

namespace boundsmith {

// The intrinsics whose effect is known, though no rule gives their value. Some are only in some versions.
std::span<const std::string_view> intrinsics_without_a_rule();

// Of the node itself, and not of its children.
bool is_known(const Halide::Expr &node);
bool is_known(const Halide::Internal::Stmt &node);

// As in "the intrinsic shuffle_bits", for a node that is not known.
std::string name_of_unknown(const Halide::Expr &node);
std::string name_of_unknown(const Halide::Internal::Stmt &node);

// The same for the first such node anywhere in a statement. Empty if there is none.
std::string first_unknown_in(const Halide::Internal::Stmt &stmt);

} // namespace boundsmith
