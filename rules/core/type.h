#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace boundsmith {

// The type of one lane. No bits means the ideal integers or reals, which never overflow.
struct Type {
    // `opaque` is every type without rules: handles and odd widths.
    enum class Kind : uint8_t { opaque, unsigned_int, signed_int, floating, bfloat };
    Kind kind = Kind::opaque;
    uint8_t bits = 0;

    constexpr bool is_opaque() const { return kind == Kind::opaque; }
    constexpr bool is_signed() const { return kind == Kind::signed_int; }
    constexpr bool is_unsigned() const { return kind == Kind::unsigned_int; }
    constexpr bool is_integer() const { return is_signed() || is_unsigned(); }
    constexpr bool is_float() const { return kind >= Kind::floating; }
    constexpr bool is_half() const { return is_float() && bits == 16; }
    constexpr bool is_bool() const { return is_unsigned() && bits == 1; }
    constexpr bool is_ideal() const { return bits == 0 && !is_opaque(); }
    constexpr bool overflow_is_undefined() const { return is_signed() && bits >= 32; }
    constexpr bool wraps() const { return is_integer() && !is_ideal() && !overflow_is_undefined(); }

    constexpr Type with_bits(int width) const { return {kind, static_cast<uint8_t>(width)}; }
    constexpr Type widened() const { return with_bits(is_bool() ? 8 : 2 * bits); }
    constexpr Type as_signed() const { return {Kind::signed_int, bits}; }
    constexpr Type as_unsigned() const { return {Kind::unsigned_int, bits}; }

    constexpr bool operator==(const Type &) const = default;
    std::string name() const;
};

namespace types {
inline constexpr Type integer{Type::Kind::signed_int, 0};
inline constexpr Type real{Type::Kind::floating, 0};
inline constexpr Type boolean{Type::Kind::unsigned_int, 1};
inline constexpr Type int8 = integer.with_bits(8);
inline constexpr Type int16 = integer.with_bits(16);
inline constexpr Type int32 = integer.with_bits(32);
inline constexpr Type int64 = integer.with_bits(64);
inline constexpr Type uint8 = int8.as_unsigned();
inline constexpr Type uint16 = int16.as_unsigned();
inline constexpr Type uint32 = int32.as_unsigned();
inline constexpr Type uint64 = int64.as_unsigned();
inline constexpr Type float16 = real.with_bits(16);
inline constexpr Type bfloat16{Type::Kind::bfloat, 16};
inline constexpr Type float32 = real.with_bits(32);
inline constexpr Type float64 = real.with_bits(64);

inline constexpr std::array all{
    boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, bfloat16, float32, float64};
inline constexpr std::array integers{int8, int16, int32, int64, uint8, uint16, uint32, uint64};
inline constexpr std::array integers_and_bool{
    boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64};
inline constexpr std::array signed_integers{int8, int16, int32, int64};
inline constexpr std::array widenable{int8, int16, int32, uint8, uint16, uint32};
inline constexpr std::array floats{float16, bfloat16, float32, float64};
// Halide has no math functions for bfloat16, and converts it to float32 first.
inline constexpr std::array ieee_floats{float16, float32, float64};
inline constexpr std::array only_bool{boolean};
inline constexpr std::array only_integer{integer};
inline constexpr std::array only_real{real};
inline constexpr std::array ideal{integer, real};
} // namespace types

// The types that a rule is applied at.
class Signature {
public:
    static constexpr size_t max_operands = 7;

    Signature(Type result_type, std::initializer_list<Type> operand_types) : result(result_type) {
        for (const Type type : operand_types) {
            push_back(type);
        }
    }

    Type result;

    void push_back(Type operand) { operands_.at(arity_++) = operand; }
    size_t arity() const { return arity_; }
    Type operator[](size_t operand) const { return operands_.at(operand); }
    std::span<const Type> operands() const { return {operands_.data(), arity_}; }

    // The type that a report files this signature under: that of the data, not of a condition.
    Type subject() const;

    bool operator==(const Signature &) const = default;
    std::string name() const;

private:
    std::array<Type, max_operands> operands_{};
    uint8_t arity_ = 0;
};

} // namespace boundsmith
