#include "verifier/parser/number.h"

#include "verifier/parser/parser.h"
#include "verifier/parser/type_syntax.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace boundsmith::parser {
namespace {

using Halide::Expr;
using Halide::Type;

template <typename T>
struct Reading {
    bool well_formed;
    std::optional<T> value; // Nothing if out of range.
};

template <typename T, typename... Base>
Reading<T> read(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    const bool well_formed = error != std::errc::invalid_argument && end == text.data() + text.size();
    return {well_formed, well_formed && error == std::errc{} ? std::optional(value) : std::nullopt};
}

} // namespace

Number::Number(const Token &token, bool negative, size_t position)
    : text_(token.text), digits_(token.text), negative_(negative), position_(position) {
    const bool hexadecimal = text_.starts_with("0x") || text_.starts_with("0X");
    const auto integer = hexadecimal ? read<uint64_t>(text_.substr(2), 16) : read<uint64_t>(text_);
    if (integer.well_formed) {
        magnitude_ = integer.value;
        return;
    }
    form_ = Form::Decimal;
    if (text_ != "inf" && (text_.ends_with('f') || text_.ends_with('h'))) {
        form_ = text_.ends_with('f') ? Form::SuffixF : Form::SuffixH;
        digits_.remove_suffix(1);
    }
    if (!read<double>(digits_).well_formed) {
        throw ParseError(token.position, in_quotes(text_) + " is not a number");
    }
}

Type Number::default_type(const DefaultTypes &defaults) const {
    if (form_ == Form::SuffixH) {
        return defaults.half;
    }
    if (try_as(defaults.plain).defined()) {
        return defaults.plain;
    }
    return form_ == Form::Integer ? Halide::Int(32) : Halide::Float(form_ == Form::SuffixF ? 32 : 64);
}

bool Number::suits(Type type) const {
    if (form_ == Form::Integer) {
        return !type.is_handle() && type.bits() <= 64;
    }
    return type.is_float() && (form_ == Form::Decimal || type.bits() == (form_ == Form::SuffixF ? 32 : 16));
}

Expr Number::as(Type type) const {
    if (Expr constant = try_as(type); constant.defined()) {
        return constant;
    }
    const std::string spelling = in_quotes(fmt::format("{}{}", negative_ ? "-" : "", text_));
    throw ParseError(
        position_,
        fmt::format("{} {} {}", spelling, suits(type) ? "does not fit in" : "is not a literal of type",
                    type_name(type)));
}

std::optional<int64_t> Number::as_int64() const {
    const Expr constant = as_integer(Halide::Int(64));
    return constant.defined() ? Halide::Internal::as_const_int(constant) : std::nullopt;
}

Expr Number::try_as(Type type) const {
    return !suits(type) ? Expr() : type.is_float() ? as_float(type) : as_integer(type);
}

Expr Number::as_integer(Type type) const {
    if (!magnitude_) {
        return {};
    }
    if (type.is_uint()) {
        const uint64_t largest = negative_ ? 0 : ~uint64_t{0} >> (64 - type.bits());
        return *magnitude_ <= largest ? Halide::Internal::UIntImm::make(type, *magnitude_) : Expr();
    }
    const uint64_t largest = (uint64_t{1} << (type.bits() - 1)) - (negative_ ? 0 : 1);
    const auto value = static_cast<int64_t>(negative_ ? -*magnitude_ : *magnitude_);
    return *magnitude_ <= largest ? Halide::Internal::IntImm::make(type, value) : Expr();
}

Expr Number::as_float(Type type) const {
    std::optional<double> wanted;
    if (form_ == Form::Integer) {
        wanted = magnitude_;
    } else if (type.bits() == 32) {
        wanted = read<float>(digits_).value;
    } else {
        wanted = read<double>(digits_).value;
    }
    if (!wanted) {
        return {};
    }
    const Expr constant = Halide::Internal::FloatImm::make(type, negative_ ? -*wanted : *wanted);
    const double got = std::abs(constant.as<Halide::Internal::FloatImm>()->value);
    const bool fits =
        form_ == Form::Integer
            ? got < 0x1p64 && static_cast<uint64_t>(got) == magnitude_
            : std::isinf(got) == std::isinf(*wanted) && (got == 0) == (*wanted == 0);
    return fits ? constant : Expr();
}

} // namespace boundsmith::parser
