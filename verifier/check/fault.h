// A refuted claim, followed inwards to the operator that is to blame.
#pragma once

#include "verifier/check/stated_claim.h"

namespace boundsmith {

struct Reproducer {
    Problem problem;
    Model values;
    // The variables that have an interval. The others are invariant.
    std::vector<std::string> scoped;
};

struct Fault {
    // "box walk" if each part's bound is right by itself.
    std::string operator_name;
    // If not, it is of another analysis, whose name that is.
    bool is_of_bounds = true;
    // Of the smallest subexpression whose bound is wrong, as Halide's JIT ran it.
    Counterexample example;
    // Each operand, with what is claimed for it.
    std::vector<std::string> operands;
    std::string sound;
    // The sizes and Params of the witness that a user may never pass.
    std::vector<std::string> unusual;
    Claim claim;
    Reproducer reproducer;
};

// Nothing, unless the witness escapes when Halide compiles and runs it.
std::optional<Fault> find_fault(const StatedClaim &stated, const Model &witness, bool by_stock);

} // namespace boundsmith
