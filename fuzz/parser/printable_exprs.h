#pragma once

#include <Halide.h>
#include <rapidcheck.h>

namespace boundsmith {

// Well-typed trees of every node kind, type and intrinsic, each fully determined by its printed
// form. Calls come from Halide's front end wherever it has a function for them.
rc::Gen<Halide::Expr> printable_exprs();

} // namespace boundsmith
