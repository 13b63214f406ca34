#include "verifier/check/verdicts.h"

#include "verifier/parser/parser.h"
#include "verifier/support/budget.h"

#include <numeric>

namespace boundsmith {
namespace {

void decide_one(const Obligation &obligation, bool by_stock, Solver solver, const Supported &supported,
                IntervalVerdict &verdict) {
    const auto give_up = [&](const std::string &reason) {
        verdict.soundness = Soundness::undecided;
        verdict.reason = must_stop() ? reason_to_stop() : reason;
        verdict.is_unfinished = must_stop();
    };
    if (must_stop()) {
        give_up("");
        return;
    }
    try {
        const StatedClaim stated(obligation, supported);
        // An interval that is undecided can only become refuted, and sampling is the quick way to that.
        const bool is_open = verdict.soundness == Soundness::undecided;
        const Search found = is_open ? sample_for_witness(stated) : find_witness(stated, solver);
        if (!std::exchange(verdict.differs, true) && found.answer != Answer::unknown &&
            (obligation.lo != obligation.other_lo || obligation.hi != obligation.other_hi)) {
            verdict.is_wider = can_be_wider(stated, stated.claim.bounds, stated.other, solver) == Answer::sat;
            verdict.is_narrower =
                can_be_wider(stated, stated.other, stated.claim.bounds, solver) == Answer::sat;
        }
        if (found.answer == Answer::unknown) {
            give_up(is_open ? verdict.reason : "Z3 could not tell");
        } else if (found.answer == Answer::sat && obligation.is_approximate) {
            give_up("it has an operation with no stated meaning, or two reads that may be one");
        } else if (found.answer == Answer::sat) {
            verdict.fault = find_fault(stated, found.model, by_stock);
            verdict.fault
                ? void(verdict.soundness = Soundness::refuted)
                : give_up("its witness did not fail when it was run");
        }
    } catch (const ParseError &error) {
        give_up(std::string("it cannot be read back: ") + error.what());
    } catch (const HasNoMeaning &error) {
        give_up(error.what());
    } catch (const std::overflow_error &) {
        give_up("its witness has a float that is not finite");
    } catch (const Halide::Error &error) {
        give_up("Halide would not compile its witness: " + gist_of(error));
    }
}

QueryVerdict decide_query(const Record &record, bool by_stock, Solver solver, const Supported &supported) {
    QueryVerdict verdict{
        record, record.obstacle.empty() ? Soundness::confirmed : Soundness::undecided, record.is_looser, {}};
    for (const ClaimedInterval &interval : record.intervals) {
        verdict.intervals.push_back({interval});
    }
    for (const Obligation &obligation : record.obligations) {
        if (IntervalVerdict &interval = verdict.intervals.at(obligation.interval);
            interval.soundness == Soundness::confirmed || !interval.fault) {
            decide_one(obligation, by_stock, solver, supported, interval);
        }
    }
    for (const IntervalVerdict &interval : verdict.intervals) {
        verdict.soundness = std::max(verdict.soundness, interval.soundness);
        verdict.is_looser |= interval.is_wider && !interval.is_narrower;
    }
    verdict.is_looser &= verdict.soundness == Soundness::confirmed;
    return verdict;
}

} // namespace

std::vector<QueryVerdict>
decide(const std::vector<Record> &records, bool by_stock, Solver solver, unsigned jobs,
       const Supported &supported, const Progress &progress) {
    std::vector<size_t> shortest_first(records.size());
    std::iota(shortest_first.begin(), shortest_first.end(), 0);
    std::ranges::stable_sort(shortest_first, {}, [&](size_t i) {
        const std::vector<Obligation> &open = records[i].obligations;
        return std::accumulate(open.begin(), open.end(), size_t{0}, [](size_t sum, const Obligation &one) {
            return sum + one.variables.size() + one.expr.size() + one.lo.size() + one.hi.size();
        });
    });
    std::vector<QueryVerdict> verdicts(records.size());
    std::atomic<size_t> done = 0;
    in_parallel(records.size(), jobs, [&](size_t turn) {
        const size_t i = shortest_first[turn];
        verdicts[i] = decide_query(records[i], by_stock, solver, supported);
        progress ? progress(++done, records.size()) : void();
    });
    return verdicts;
}

} // namespace boundsmith
