#include "rules/core/wide.h"

#include <bit>
#include <cmath>
#include <stdexcept>

namespace boundsmith {
namespace {

void require_room(bool fits) {
    if (!fits) {
        throw std::overflow_error("an interval rule computed an integer of more than 128 bits");
    }
}

} // namespace

Wide Wide::from_double(double whole_number) {
    require_room(std::abs(whole_number) < 0x1p128);
    return {static_cast<Magnitude>(std::abs(whole_number)), whole_number < 0};
}

std::optional<Wide> Wide::parse(std::string_view decimal) {
    const bool negative = decimal.starts_with('-');
    decimal.remove_prefix(negative ? 1 : 0);
    Magnitude size = 0;
    for (const char digit : decimal) {
        if (digit < '0' || digit > '9' || __builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, digit - '0', &size)) {
            return std::nullopt;
        }
    }
    return decimal.empty() ? std::nullopt : std::optional(Wide(size, negative));
}

int Wide::signed_width() const {
    const Wide rest = negative_ ? -*this - 1 : *this;
    return rest.high_ != 0 ? 129 - std::countl_zero(rest.high_) : 65 - std::countl_zero(rest.low_);
}

std::string Wide::to_string() const {
    std::string digits;
    for (Magnitude rest = magnitude(); rest != 0 || digits.empty(); rest /= 10) {
        digits.insert(digits.begin(), static_cast<char>('0' + static_cast<int>(rest % 10)));
    }
    return negative_ ? "-" + digits : digits;
}

Wide Wide::long_sum(const Wide &a, const Wide &b) {
    const Wide::Magnitude x = a.magnitude();
    const Wide::Magnitude y = b.magnitude();
    if (a.negative_ != b.negative_) {
        return x >= y ? Wide(x - y, a.negative_) : Wide(y - x, b.negative_);
    }
    require_room(x + y >= x);
    return {x + y, a.negative_};
}

Wide operator*(const Wide &a, const Wide &b) {
    Wide::Magnitude size = 0;
    require_room(!__builtin_mul_overflow(a.magnitude(), b.magnitude(), &size));
    return {size, a.negative_ != b.negative_};
}

Wide operator/(const Wide &a, const Wide &b) {
    if (b == 0) {
        return 0;
    }
    const Wide::Magnitude size =
        a.negative_ ? (a.magnitude() - 1) / b.magnitude() + 1 : a.magnitude() / b.magnitude();
    return {size, a.negative_ != b.negative_};
}

Wide operator%(const Wide &a, const Wide &b) {
    if (b == 0) {
        return 0;
    }
    const Wide::Magnitude rest = a.magnitude() % b.magnitude();
    return {a.negative_ && rest != 0 ? b.magnitude() - rest : rest, false};
}

Wide::Magnitude Wide::bits() const {
    require_room(high_ >> 63 == 0);
    return negative_ ? 0 - magnitude() : magnitude();
}

Wide Wide::from_bits(Magnitude twos_complement) {
    const bool negative = twos_complement >> 127 != 0;
    return {negative ? 0 - twos_complement : twos_complement, negative};
}

} // namespace boundsmith
