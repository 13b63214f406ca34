// A read of a Func, written so that it carries its own bounds.
#pragma once

#include "src/bounds/value_table.h"
#include "src/ir/operation.h"

namespace boundsmith {

// Whether the Func's bounds at each call are one expression, which is then its value.
bool is_exact(const FuncValueBounds &table, const Halide::Internal::Call &read);

// Whether the Func ends a chain of others that comes to no more than an argument and an offset. That is
// less work than the load, and a chain that nothing loads is not computed at all.
bool is_cheaper_than_loading(const FuncValueBounds &table, const Halide::Internal::Call &read);

// Under a promise if the read is valid, and clamped if it may not be. An exact one is just its value.
Expr bounded_read(const Halide::Internal::Call &read, const FuncValueBounds &table, bool is_valid);

Expr clamped(const Expr &value, const HalideInterval &bounds);
Expr promised(const Expr &value, const Expr &least, const Expr &most);

} // namespace boundsmith
