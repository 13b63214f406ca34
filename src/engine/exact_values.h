// Follows int32 arithmetic beside what it would give if nothing overflowed.
#pragma once

#include "src/engine/doubts.h"

namespace boundsmith {

// A sum may overflow and come back, to no harm. So its exact value is carried along, and checked only where
// something other than a sum uses it.
struct Exact {
    Range range;
    // In int64. Undefined if the int32 value is sure to be exact.
    Expr wide{};
    // That nothing overflowed on the way. Undefined if nothing can have.
    Expr holds{};
};

class ExactValues {
public:
    // `coordinates` is where a free int32 that is no Param is taken to lie.
    explicit ExactValues(const Range &coordinates = {-farthest_coordinate, farthest_coordinate})
        : coordinates_(coordinates) {}

    // That the int32 value is the exact one. Undefined if it is sure to be.
    Expr fits(const Expr &expr);

    // Gives the lets that the conditions on a name's uses need beside its own.
    std::vector<std::pair<std::string, Expr>> bind(const std::string &name, const Expr &value);
    void unbind(const std::string &name) { names_.pop(name); }

private:
    Exact exact(const Expr &expr);
    Exact settled(const Expr &expr);
    Exact of_variable(const Halide::Internal::Variable &variable) const;
    Exact of_let(const Halide::Internal::Let &let);
    Exact of_other(const Expr &expr);

    Range coordinates_;
    Halide::Internal::Scope<Exact> names_;
};

// Either may be undefined, which stands for true.
Expr both_hold(const Expr &a, const Expr &b);

} // namespace boundsmith
