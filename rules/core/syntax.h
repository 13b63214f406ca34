// How types, numbers and operators are spelled in Halide's IR.
#pragma once

#include "rules/core/num.h"

#include <Halide.h>

namespace boundsmith {

// The type of one lane.
Type from_halide(Halide::Type type);
Halide::Type to_halide(Type type);

Halide::Expr make_literal(Type type, const Num &known);
// The value of a literal of a type that has rules.
std::optional<Num> literal_value(const Halide::Expr &expr);

struct Syntax {
    enum class Form : uint8_t {
        // A step of some larger node, such as a shuffle. The walker knows which.
        none,
        node,
        intrinsic,
        // A pure extern function, whose name ends in its width, as floor_f32 does.
        math_function,
    };
    Form form = Form::none;
    Halide::Internal::IRNodeType node_type{};
    std::string name;

    static Syntax node(Halide::Internal::IRNodeType type) { return {Form::node, type, ""}; }
    static Syntax intrinsic(std::string called) { return {Form::intrinsic, {}, std::move(called)}; }
    static Syntax math_function(std::string stem) { return {Form::math_function, {}, std::move(stem)}; }

    // The name that a call has at this type.
    std::string call_name(Type result) const;
    Halide::Expr make(Halide::Type result, const std::vector<Halide::Expr> &operands) const;
};

} // namespace boundsmith
