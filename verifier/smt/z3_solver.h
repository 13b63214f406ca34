// Only the files that include this see Z3.
#pragma once

#include "verifier/smt/solver.h"

#include <z3++.h>

#include <optional>

namespace boundsmith {

z3::solver solver_for(z3::context &context, const char *logic, const Effort &effort);
// It gives up if the budget ends.
z3::check_result checked(z3::solver &solver);
// A real is the nearest double.
std::optional<Num> number_in(const z3::expr &value);

} // namespace boundsmith
