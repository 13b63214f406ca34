// That a flat index is a sum of coordinates, each inside its dimension, times their strides. The coordinates
// are guessed, and a wrong guess can prove nothing false.
#pragma once

#include "verifier/pipelines/polynomial.h"
#include "verifier/statements/flat_run.h"

namespace boundsmith {

enum class Guess : uint8_t {
    plain,
    // A coordinate that has its extent in it, as a shifted tile's does, comes out of the division one off.
    one_off,
    // Hoisted storage is laid out for each use, with strides that are no larger than its extents give.
    own_strides,
};

class Layouts {
public:
    explicit Layouts(Unknowns &unknowns) : unknowns_(unknowns), polynomials_(unknowns.graph) {}

    Cond is_inside(const FlatAccess &access, Guess guess);

private:
    struct Axis {
        Polynomial extent;
        Polynomial stride;
        // Whether its stride is the size of those before it.
        bool is_dense = false;
    };

    const std::map<TermId, TermId> &equalities_on(PathId path);
    std::vector<Axis> axes_of(const FlatAccess &access, Cond &holds);
    Cond decomposes(const Polynomial &index, std::span<const Axis> axes, const Limits &span, Guess guess);
    Cond has_its_own_strides(TermId index, const FlatAccess &access);
    Cond packs(const Polynomial &index, std::span<const Num> extents, std::vector<Polynomial> strides,
               int padding);

    Unknowns &unknowns_;
    Polynomials polynomials_;
    std::map<PathId, std::map<TermId, TermId>> equalities_;
};

// Of a dense buffer. This is exact, and has products.
Limits addresses_of(const FlatAccess &access);

} // namespace boundsmith
