#pragma once

#include "rules/core/num.h"

#include <functional>
#include <vector>

namespace boundsmith {

// Moves numbers toward zero for as long as `still_fails` stays true. Equal numbers are also moved together,
// since a value often has to stay on the bound of its range.
void shrink_numbers(const std::vector<Num *> &numbers, const std::function<bool()> &still_fails);

} // namespace boundsmith
