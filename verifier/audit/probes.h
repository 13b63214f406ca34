// Each operator as a scalar Halide expression of its operands, to give to Halide itself.
#pragma once

#include "verifier/eval/jit.h"

#include <functional>

namespace boundsmith {

struct Probe {
    std::string name;
    // Of the expression, which for a compound node differs from its rule's.
    Signature signature;
    std::function<Expr(const std::vector<Expr> &operands)> build;
    // Whether it is one operator applied to its operands, and no more.
    bool is_plain = true;

    // Called a, b and c.
    std::vector<NamedType> operands() const;
    Expr on_variables() const;
};

// For every operator in the registry that this Halide has, at every signature.
const std::vector<Probe> &probes();

} // namespace boundsmith
