#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace boundsmith {

// An integer of up to 128 bits and a sign: room for the product of any two 64-bit values.
// A result that does not fit throws std::overflow_error, so it never differs from the ideal one.
class Wide {
public:
    constexpr Wide() = default;
    template <std::integral T>
    constexpr Wide(T value) : low_(static_cast<uint64_t>(value)) {
        if constexpr (std::signed_integral<T>) {
            negative_ = value < 0;
            low_ = negative_ ? 0 - low_ : low_;
        }
    }

    static Wide power_of_two(int exponent) { return {Magnitude{1} << exponent, false}; }
    static Wide from_double(double whole_number);
    static std::optional<Wide> parse(std::string_view decimal);

    bool is_negative() const { return negative_; }
    // The low 64 bits, in two's complement.
    uint64_t low_bits() const { return negative_ ? 0 - low_ : low_; }
    // The width of the narrowest two's complement number that holds this.
    int signed_width() const;
    template <std::floating_point T>
    T nearest() const {
        const T size = high_ == 0 ? static_cast<T>(low_) : static_cast<T>(magnitude());
        return negative_ ? -size : size;
    }
    std::string to_string() const;

    Wide operator-() const { return {magnitude(), !negative_}; }
    friend Wide operator+(const Wide &a, const Wide &b) {
        return a.is_small() && b.is_small() ? Wide(a.small() + b.small()) : long_sum(a, b);
    }
    friend Wide operator-(const Wide &a, const Wide &b) { return a + -b; }
    friend Wide operator*(const Wide &a, const Wide &b);
    // Euclidean, and zero for a divisor of zero, as in Halide.
    friend Wide operator/(const Wide &a, const Wide &b);
    friend Wide operator%(const Wide &a, const Wide &b);
    friend Wide operator&(const Wide &a, const Wide &b) { return from_bits(a.bits() & b.bits()); }
    friend Wide operator|(const Wide &a, const Wide &b) { return from_bits(a.bits() | b.bits()); }
    friend Wide operator^(const Wide &a, const Wide &b) { return from_bits(a.bits() ^ b.bits()); }

    bool operator==(const Wide &) const = default;
    friend std::strong_ordering operator<=>(const Wide &a, const Wide &b) {
        if (a.negative_ != b.negative_) {
            return a.negative_ ? std::strong_ordering::less : std::strong_ordering::greater;
        }
        return a.negative_ ? b.magnitude() <=> a.magnitude() : a.magnitude() <=> b.magnitude();
    }

private:
    using Magnitude = __uint128_t;

    Wide(Magnitude size, bool negative)
        : low_(static_cast<uint64_t>(size)), high_(static_cast<uint64_t>(size >> 64)),
          negative_(negative && size != 0) {}
    Magnitude magnitude() const { return Magnitude{high_} << 64 | low_; }
    // Most numbers are, and their sums fit a machine word.
    bool is_small() const { return (high_ | low_ >> 62) == 0; }
    int64_t small() const { return static_cast<int64_t>(low_bits()); }
    static Wide long_sum(const Wide &a, const Wide &b);
    Magnitude bits() const;
    static Wide from_bits(Magnitude twos_complement);

    uint64_t low_ = 0;
    uint64_t high_ = 0;
    bool negative_ = false;
};

} // namespace boundsmith
