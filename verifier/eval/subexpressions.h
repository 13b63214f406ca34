// The parts of an expression, and which of them is to blame for a wrong bound.
#pragma once

#include "src/ir/children.h"

#include <functional>
#include <optional>

namespace boundsmith {

// These two go from the leaves up.
void for_each_node(const Expr &expr, const std::function<void(const Expr &)> &visit);
Expr rewritten(const Expr &expr, const std::function<Expr(const Expr &)> &rewrite);

// The first part that `is_wrong`, from the leaves up, so nothing inside it is. All are tried, since a part
// may be wrong though the one around it is right by luck. A part names only what `whole` does: a let's body
// is given with the value in place of the name.
std::optional<Expr>
innermost_wrong_part(const Expr &whole, const std::function<bool(const Expr &)> &is_wrong);

// As `prove` and `audit` name it.
std::string operator_name(const Expr &expr);

} // namespace boundsmith
