// A parsed subexpression, whose type may still be decided by what it is combined with.
#pragma once

#include "verifier/parser/number.h"

#include <Halide.h>

#include <optional>
#include <span>
#include <string_view>

namespace boundsmith::parser {

class Operand {
public:
    Operand(Halide::Expr expr, size_t position);
    Operand(const Number &number, Halide::Type default_type, size_t position);

    // A .stmt file omits the type of a load from a buffer that an enclosing statement made.
    static Operand untyped_load(Halide::Expr load, size_t position);

    size_t position() const { return position_; }
    Halide::Type type() const { return type_; }
    const std::optional<Number> &number() const { return number_; }
    bool is_untyped_load() const { return is_untyped_load_; }
    bool is_open() const { return number_ || is_untyped_load_; }

    // Fixes the type at its default if it is still open.
    Halide::Expr expr() const;

    // Takes the type if it is still open and can. Throws if a number is out of the type's range.
    void adopt(Halide::Type type);

    // Among operands that must agree, the firmest decides the type.
    int firmness() const;

private:
    Halide::Expr expr_;
    std::optional<Number> number_;
    bool is_untyped_load_ = false;
    Halide::Type type_;
    size_t position_;
};

// The types that an operation accepts, of any number of lanes.
enum class Domain { Any, Numbers, Integers, Floats, Booleans };

// `what` names the operation in messages.
void require(Domain domain, const Operand &operand, std::string_view what);

// Gives the operands one type in the domain and returns it, or throws.
Halide::Type unify(std::span<Operand> operands, Domain domain, std::string_view what);

} // namespace boundsmith::parser
