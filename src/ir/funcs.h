// The definitions of a Func, and the calls in them.
#pragma once

#include "src/ir/children.h"

#include <functional>

namespace boundsmith {

using FuncsByName = std::map<std::string, Halide::Internal::Function>;

// The definition, its specializations, and theirs.
void for_each_variant(const Halide::Internal::Definition &definition,
                      const std::function<void(const Halide::Internal::Definition &)> &visit);

// Each variant of the pure definition and of every update.
void for_each_stage(const Halide::Internal::Function &func,
                    const std::function<void(const Halide::Internal::Definition &)> &visit);

// Whether the expression has a call that `is_it`.
bool has_call(const Expr &expr, const std::function<bool(const Halide::Internal::Call &)> &is_it);

} // namespace boundsmith
