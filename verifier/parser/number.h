// A numeric literal, kept as text until its type is known so that it is rounded only once.
#pragma once

#include "verifier/parser/lexer.h"

#include <Halide.h>

#include <cstdint>
#include <optional>

namespace boundsmith::parser {

// The types of whatever the text leaves open.
struct DefaultTypes {
    Halide::Type plain; // Of undeclared names, and of bare numbers that fit it.
    Halide::Type half;  // Of `1.0h`, which is how both float16 and bfloat16 are printed.
};

class Number {
public:
    // From the form that says least about the type to the one that says most.
    enum class Form { Integer, Decimal, SuffixH, SuffixF };

    // The position is that of the sign, if there is one.
    Number(const Token &token, bool negative, size_t position);

    Form form() const { return form_; }
    bool is_negative() const { return negative_; }
    Halide::Type default_type(const DefaultTypes &defaults) const;

    // Whether the form suits the scalar type, whatever the value.
    bool suits(Halide::Type type) const;

    // Throws unless the number fits the scalar type. Only decimals may be rounded.
    Halide::Expr as(Halide::Type type) const;

    std::optional<int64_t> as_int64() const;

private:
    // Undefined if the number does not fit.
    Halide::Expr as_integer(Halide::Type type) const;
    Halide::Expr as_float(Halide::Type type) const;
    Halide::Expr try_as(Halide::Type type) const;

    std::string_view text_;
    std::string_view digits_; // Without the suffix.
    bool negative_;
    size_t position_;
    Form form_ = Form::Integer;
    std::optional<uint64_t> magnitude_; // Of an Integer below 2^64.
};

} // namespace boundsmith::parser
