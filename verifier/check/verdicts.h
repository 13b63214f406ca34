// Decides what the recorder has left open.
#pragma once

#include "verifier/check/fault.h"
#include "verifier/check/witness_search.h"
#include "verifier/support/parallel.h"

namespace boundsmith {

// The graver comes later.
enum class Soundness : uint8_t { confirmed, undecided, refuted };

struct IntervalVerdict {
    ClaimedInterval interval;
    Soundness soundness = Soundness::confirmed;
    std::optional<Fault> fault;
    // Why it is undecided.
    std::string reason;
    // Whether the claim is known to reach beyond the other engine's answer for some sizes, and the reverse.
    bool is_wider = false;
    bool is_narrower = false;
    // Whether there was any claim to decide, and not only a read to report.
    bool differs = false;
    // Whether it is undecided only because the budget ended.
    bool is_unfinished = false;
};

struct QueryVerdict {
    Record record;
    Soundness soundness = Soundness::confirmed;
    // Sound, but the other engine's answer is tighter and nowhere wider.
    bool is_looser = false;
    std::vector<IntervalVerdict> intervals;
};

std::vector<QueryVerdict>
decide(const std::vector<Record> &records, bool by_stock, Solver solver, unsigned jobs,
       const Supported &supported = {}, const Progress &progress = {});

} // namespace boundsmith
