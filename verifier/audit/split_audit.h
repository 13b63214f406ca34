// Proves or refutes each property of each way to split a loop.
#pragma once

#include "verifier/audit/split_claims.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

struct SplitRow {
    std::string schedule;
    SplitProperty property;
    // "unsat" is a proof.
    Answer violated = Answer::unknown;
    // Those that the proof covers.
    std::string factors{};
    Model witness{};
};

// For the schedules that Halide accepts.
std::vector<SplitRow> audit_splits(
    const std::vector<SplitSchedule> &schedules, Solver solver, unsigned jobs, const Progress &progress);

} // namespace boundsmith
