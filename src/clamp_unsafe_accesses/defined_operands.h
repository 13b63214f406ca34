#pragma once

#include "src/ir/children.h"

#include <functional>

namespace boundsmith {

using NameVisitor = std::function<void(const std::string &)>;

// LLVM takes a shift's amount to be in range. It would drop a clamp that only an undefined shift can reach,
// or give an index and its region two values. `saw` is told of each variable, whose let may need the same.
Expr with_defined_operands(const Expr &expr, const NameVisitor &saw);

} // namespace boundsmith
