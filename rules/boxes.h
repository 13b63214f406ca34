// The steps from which regions are built and compared, each on one dimension.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

namespace box {

// A value that lies in either operand.
extern const IntervalRule hull;
// Takes a condition and two operands: a value in the first, or in the second where the condition holds.
extern const IntervalRule merge;
// A value that lies in both operands.
extern const IntervalRule intersection;
// The same dimension, with each bound that may saturate held to the constant range.
extern const IntervalRule held_to_range;
// Whether a value of the one may equal a value of the other.
extern const IntervalRule overlap;
// Whether the second operand lies between the first and the third.
extern const IntervalRule contains;
// The second operand less the first.
extern const IntervalRule span;
// Takes a start, the span from it, and a limit: the span once both bounds go through min, or max, with that.
extern const IntervalRule span_under_min;
extern const IntervalRule span_under_max;
// Takes a start, the span from it, and a term: the span once both bounds gain or lose that.
extern const IntervalRule span_after_shift;

} // namespace box

namespace loop {

// Takes a loop's first value, its extent and its variable, and gives the variable.
extern const IntervalRule counted;
// The same, from its first value and its last.
extern const IntervalRule between;

} // namespace loop

// A rule's result with its range and its bounds made to agree.
template <std::same_as<Interval>... Rest>
Interval settled_by(const IntervalRule &rule, Type result, const Interval &first, const Rest &...rest) {
    return settle(rule(result, first, rest...));
}

} // namespace boundsmith
