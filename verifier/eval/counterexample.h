// A failure in the form that every command reports it.
#pragma once

#include "rules/core/interval.h"
#include "src/ir/text.h"

namespace boundsmith {

struct Counterexample {
    // A bound that is missing is nothing.
    struct Bounds {
        std::optional<Num> lo;
        std::optional<Num> hi;
    };
    struct Operand {
        std::string name;
        Type type;
        Num value;
        Bounds bounds;
        // What else the failure depends on, such as that a bound is symbolic.
        std::string note;
    };

    std::string expression;
    std::string failure;
    std::vector<Operand> operands;
    std::optional<Bounds> claimed;
    // The claimed bounds as expressions, where they are symbolic.
    std::string claimed_as;
    std::optional<Num> value;
    // Whether `value` came from code that Halide compiled and ran.
    bool executed = false;
};

std::string to_string(const Counterexample::Bounds &bounds);

} // namespace boundsmith
