// Everything that one run of a rule depends on. The numbers are terms in a proof, and known in a witness.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

// A rule at one signature: the unit that gets a verdict.
struct Goal {
    const Rule *rule;
    Signature signature;

    bool operator==(const Goal &) const = default;
    std::string name() const;
};

struct BoundInput {
    // These two are 0 or 1.
    Num present = 1;
    Num affine = 1;
    Num value;
    Range range;
};

// A Range rule reads `value` and `range`, a Bound rule reads `lo`, and an Interval rule reads them all.
struct OperandInput {
    Num value;
    Range range;
    BoundInput lo;
    BoundInput hi;
    // In a witness: whether the two bounds are one expression.
    bool is_point = false;
};

using Inputs = std::vector<OperandInput>;

// "a", "b" or "c".
std::string operand_name(size_t index);

// Visits each number that the goal's rule reads, with its name and type.
void for_each_input(const Goal &goal, Inputs &inputs,
                    const std::function<void(Num &number, const std::string &name, Type type)> &visit);

} // namespace boundsmith
