// How often our intervals, and stock Halide's, are the exact hull on constant 8-bit bounds.
#pragma once

#include <map>
#include <string>

namespace boundsmith {

struct Tightness {
    size_t signatures = 0;
    size_t cases = 0;
    size_t ours_exact = 0;
    size_t stock_exact = 0;
    size_t stock_unsound = 0;
    // Than a sound answer of stock's.
    size_t ours_looser = 0;
    size_t ours_unsound = 0;

    void operator+=(const Tightness &more);
    double percent(size_t count) const {
        return 100.0 * static_cast<double>(count) / static_cast<double>(cases);
    }
};

// By operator. The cases are seeded, so the counts do not depend on `jobs`.
// A case with more than `most_inputs` inputs is drawn again.
std::map<std::string, Tightness>
measure_tightness(size_t cases_per_signature, unsigned jobs, double most_inputs = HUGE_VAL);

} // namespace boundsmith
