// Faults of the verified engine that show only when stock is given the same pipeline.
#pragma once

#include "fuzz/campaign/examiner.h"

namespace boundsmith::fuzz {

// Judges the cases. With the verified engine, those that it refuses to compile or to run, or lowers slowly,
// are then tried with stock, and become findings if stock does better. On a target that is only compiled for,
// a failure is a finding only if stock compiles the case.
std::vector<Outcome> judge_beside_stock(
    Examiner &examiner, const std::vector<Case> &cases, const Setting &setting, Reply *seen = nullptr);

} // namespace boundsmith::fuzz
