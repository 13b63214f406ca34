// The kinds of interval that an operand is given in an audit. A bounds function branches on which bounds
// exist, on which are constants, and on what it can prove of their signs.
#pragma once

#include "verifier/audit/probes.h"
#include "verifier/audit/stock.h"
#include "verifier/eval/claim.h"

namespace boundsmith {

struct BoundShape {
    enum class Kind : uint8_t { missing, constant, symbolic, symbolic_not_negative, symbolic_negative };
    Kind kind = Kind::missing;
    Num constant;
};

struct OperandShape {
    enum class Form : uint8_t {
        range,
        // Both bounds are `lo`.
        point,
        // The constant `lo` stands in the expression itself.
        literal,
    };
    Form form = Form::range;
    BoundShape lo;
    BoundShape hi;
};

using Shape = std::vector<OperandShape>;

struct Shapes {
    std::vector<Shape> constant;
    std::vector<Shape> symbolic;
};

// The same on every run.
Shapes shapes_for(const Signature &signature);

// What a Halide says of a probe on operands of this shape. Throws what Halide throws.
Claim stock_claim(const Stock &stock, const Probe &probe, const Shape &shape);

} // namespace boundsmith
