// Seeded random numbers of the kinds that break rules.
#pragma once

#include "rules/core/range.h"

#include <random>

namespace boundsmith {

class Sampler {
public:
    explicit Sampler(uint64_t seed) : engine_(seed) {}
    void reseed(uint64_t seed) { engine_.seed(seed); }

    // Equally often a small number, one near a power of two, one near the type's edge, or any at all.
    // A float is a small multiple of a quarter, so that sums and products of a few are exact.
    Num number(Type type);
    // Two such numbers, in order.
    Range range(Type type);
    // A value in a range, often one of its bounds.
    Num inside(Type type, const Range &range);

    // Not the standard distributions, whose results differ between libraries.
    uint64_t below(uint64_t limit) { return engine_() % limit; }
    bool one_in(uint64_t times) { return below(times) == 0; }

private:
    Num around_zero(int reach) { return Num(below(2 * static_cast<uint64_t>(reach) + 1)) - reach; }

    std::mt19937_64 engine_;
};

} // namespace boundsmith
