#include "verifier/pipelines/overflow_range.h"

namespace boundsmith {
namespace {

// The furthest value from zero, towards `limit`, up to which it is safe.
Num furthest_safe(const Num &limit, const std::function<bool(const Num &)> &is_safe_up_to) {
    if (is_safe_up_to(limit)) {
        return limit;
    }
    Num safe = 0;
    Num unsafe = limit;
    while ((abs(unsafe - safe) > 1).is_true()) {
        const Num middle = (safe + unsafe) / 2;
        (is_safe_up_to(middle) ? safe : unsafe) = middle;
    }
    return safe;
}

// Checks on buffers are left out, since they may be met. Those on Params alone give their declared ranges.
Cond overflow_of(const Storage &allocation, Unknowns &unknowns) {
    Cond overflows = !allocation.defined;
    for (const PathFact &premise : unknowns.premises(allocation.start.path)) {
        const auto is_param = [&](TermId id) { return unknowns[id].is_param(); };
        if (!premise.is_check || std::ranges::all_of(unknowns.in(premise.holds.term()), is_param)) {
            overflows = overflows && premise.holds;
        }
    }
    return overflows;
}

} // namespace

std::vector<OverflowRange> find_overflow_ranges(const Trace &trace, Unknowns &unknowns, Decider &decider) {
    std::map<TermId, std::vector<std::pair<std::string, Cond>>> by_param;
    for (const Storage &allocation : trace.storages) {
        for (const TermId id : unknowns.in(allocation.defined.term())) {
            if (unknowns[id].is_param() && unknowns[id].type.is_integer()) {
                Cond overflows = overflow_of(allocation, unknowns);
                overflows = overflows && unknowns.facts_about(overflows, false);
                by_param[id].emplace_back(
                    allocation.func, overflows && decider.has_sizes_up_to(ordinary_size, overflows, id));
            }
        }
    }
    std::vector<OverflowRange> ranges;
    for (const auto &[id, allocations] : by_param) {
        const Num param = unknowns.graph.number(id);
        std::optional<OverflowRange> found;
        Range safe = limits(unknowns[id].type);
        // Each allocation narrows what the earlier ones left, so most need one query.
        for (const auto &[func, overflows] : allocations) {
            const auto is_safe = [&](const Num &a, const Num &b) {
                return decider.is_plainly_false(overflows && Range{min(a, b), max(a, b)}.contains(param));
            };
            if (is_safe(safe.lo, safe.hi)) {
                continue;
            }
            found = {found ? found->func : func, unknowns[id].name, std::nullopt};
            if (!is_safe(0, 0)) {
                break;
            }
            const auto is_safe_up_to = [&](const Num &bound) { return is_safe(0, bound); };
            safe = {furthest_safe(safe.lo, is_safe_up_to), furthest_safe(safe.hi, is_safe_up_to)};
            found->safe = safe;
        }
        if (found) {
            ranges.push_back(*found);
        }
    }
    return ranges;
}

} // namespace boundsmith
