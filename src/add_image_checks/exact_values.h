// Follows int32 arithmetic beside what it would give if nothing overflowed.
#pragma once

#include "rules/core/interval.h"

namespace boundsmith {

// A sum may overflow and come back, to no harm. So its exact value is carried along, and checked only where
// something other than a sum uses it.
struct Exact {
    Range range;
    // In int64. Undefined if the int32 value is sure to be exact.
    Expr wide{};
    // That nothing overflowed on the way. Undefined if nothing can have.
    Expr holds{};
    // Whether it comes from a Param, from data or from a large constant. What is made of coordinates alone is
    // taken to be a coordinate, by the assumption modest-coordinates.
    bool is_wild = true;
};

class ExactValues {
public:
    // Which int32 values may be anything: Params, products of two variables too, or all free variables. The
    // others are coordinates.
    enum class Wild : uint8_t { params, params_and_products, all };

    explicit ExactValues(Wild wild = Wild::params) : wild_(wild) {}

    // That the int32 value is the exact one. Undefined if it is sure to be.
    Expr fits(const Expr &expr);

    // Gives the lets that the conditions on a name's uses need beside its own. A name that nothing
    // will ask about needs no value.
    std::vector<std::pair<std::string, Expr>> bind(const std::string &name, const Expr &value);
    void unbind(const std::string &name) { names_.pop(name); }

private:
    Exact exact(const Expr &expr);
    Exact settled(const Expr &expr);
    Exact of_variable(const Halide::Internal::Variable &variable) const;
    Exact of_let(const Halide::Internal::Let &let);
    Exact of_other(const Expr &expr);

    Wild wild_;
    Halide::Internal::Scope<Exact> names_;
};

// False for a node that makes a coordinate of coordinates.
bool is_wild_source(const Expr &node);

// Either may be undefined, which stands for true.
Expr both_hold(const Expr &a, const Expr &b);

} // namespace boundsmith
