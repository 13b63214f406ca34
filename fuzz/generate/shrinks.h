// Smaller pipelines, made from a given one.
#pragma once

#include "fuzz/cases/case.h"

namespace boundsmith::fuzz {

// Without the Funcs, inputs and Params that the output does not need, and the directives that name them.
PipelineCase pruned(PipelineCase pipeline);

// Without some directives. A Func that was computed or stored in a loop that has gone moves to the root.
PipelineCase without(PipelineCase pipeline, const std::function<bool(const Directive &)> &is_dropped);

// Each is one step simpler. The boldest come first.
std::vector<PipelineCase> shrinks_of(const PipelineCase &pipeline);

} // namespace boundsmith::fuzz
