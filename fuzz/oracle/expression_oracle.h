// Holds the interval that the engine in force claims for an expression against its values.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/oracle/outcome.h"

namespace boundsmith::fuzz {

// Tries the case's own values, and then others inside the intervals. Leaves values that fail in the case.
Outcome judge_expression(ExpressionCase &tried);

// The cases made of the operands of this one.
std::vector<ExpressionCase> parts_of(const ExpressionCase &whole);
// Makes a failing case its smallest part that fails too, whose operator is then at fault.
void narrow_to_cause(ExpressionCase &tried, Outcome &outcome);
// Then makes its operands plain variables, and its numbers small.
void shrink_expression(ExpressionCase &tried, Outcome &outcome);

} // namespace boundsmith::fuzz
