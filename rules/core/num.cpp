#include "rules/core/num.h"

#include <Halide.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace boundsmith {
namespace {

TermId build(Op op, Sort sort, std::initializer_list<TermId> operands) {
    return term_builder->apply(op, sort, {operands.begin(), operands.size()});
}

Num build_num(Op op, bool real, std::initializer_list<TermId> operands) {
    return Num::from_term(build(op, real ? Sort::real : Sort::integer, operands), real);
}

TermId term_as(bool real, const Num &a) {
    return (real ? to_real(a) : a).term();
}

Num build_binary(Op op, const Num &a, const Num &b) {
    const bool real = a.is_real() || b.is_real();
    return build_num(op, real, {term_as(real, a), term_as(real, b)});
}

template <class Compute>
Num arithmetic(Op op, const Num &a, const Num &b, bool open, Compute compute) {
    if (detail::known_integers(a, b)) {
        return Num(compute(a.integer(), b.integer())).with_open(open);
    }
    if constexpr (std::is_invocable_v<Compute, double, double>) {
        if (a.is_known() && b.is_known()) {
            return Num(compute(a.real(), b.real())).with_open(open);
        }
    }
    return build_binary(op, a, b);
}

template <class Compute>
Num unary(Op op, bool real, const Num &a, Compute compute) {
    return a.is_known() ? Num(compute()).with_open(a.open()) : build_num(op, real, {a.term()});
}

bool is_closed_zero(const Num &a) {
    return a.is_known() && !a.open() && (a == 0).is_true();
}

double compute_math(Op op, double x) {
    switch (op) {
    case Op::sqrt:
        return std::sqrt(x);
    case Op::exp:
        return std::exp(x);
    case Op::log:
        return std::log(x);
    case Op::sin:
        return std::sin(x);
    case Op::cos:
        return std::cos(x);
    default:
        throw std::logic_error("not a math function");
    }
}

} // namespace

Cond detail::connect(Op op, Cond a, Cond b) {
    if (op == Op::negation) {
        return Cond::from_term(build(op, Sort::boolean, {a.term()}));
    }
    const TermId absorbing = op == Op::both ? false_term : true_term;
    if (a.is_known() || a.term() == b.term()) {
        return a.term() == absorbing ? a : b;
    }
    if (b.is_known()) {
        return b.term() == absorbing ? b : a;
    }
    return Cond::from_term(build(op, Sort::boolean, {a.term(), b.term()}));
}

Cond detail::compare(Op op, const Num &a, const Num &b) {
    if (a.is_known() && b.is_known()) {
        return op == Op::less ? a.real() < b.real() : a.real() == b.real();
    }
    const bool real = a.is_real() || b.is_real();
    const TermId left = term_as(real, a);
    const TermId right = term_as(real, b);
    return left == right ? op == Op::equal : Cond::from_term(build(op, Sort::boolean, {left, right}));
}

std::string Num::to_string() const {
    if (!is_real_) {
        return integer_.to_string();
    }
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), real_).ptr};
}

Num detail::add(const Num &a, const Num &b) {
    return arithmetic(Op::add, a, b, a.open() || b.open(), std::plus<>());
}

Num detail::subtract(const Num &a, const Num &b) {
    return arithmetic(Op::sub, a, b, a.open() || b.open(), std::minus<>());
}

Num operator*(const Num &a, const Num &b) {
    const bool open = (a.open() && !is_closed_zero(b)) || (b.open() && !is_closed_zero(a));
    return arithmetic(Op::mul, a, b, open, std::multiplies<>());
}

Num operator/(const Num &a, const Num &b) {
    return arithmetic(Op::div, a, b, a.open(), [](const auto &x, const auto &y) {
        return y == 0 ? y : x / y;
    });
}

Num operator%(const Num &a, const Num &b) {
    return arithmetic(Op::mod, a, b, b.open(), std::modulus<>());
}

Num operator-(const Num &a) {
    return 0 - a;
}

Num detail::choose(Cond condition, const Num &if_true, const Num &if_false) {
    const bool real = if_true.is_real() || if_false.is_real();
    if (condition.is_known()) {
        const Num &chosen = condition.is_true() ? if_true : if_false;
        return real ? to_real(chosen) : chosen;
    }
    return build_num(Op::choose, real, {condition.term(), term_as(real, if_true), term_as(real, if_false)});
}

// The lesser or the greater of two. A closed number caps an open one that runs off the other way, even
// where the stand-in is the tighter: min(x / 1000, 5000000) has an upper bound.
Num detail::pick(Op op, const Num &a, const Num &b) {
    if (!a.is_known() || !b.is_known()) {
        return build_binary(op, a, b);
    }
    const Num chosen = boundsmith::choose(op == Op::min ? a < b : b < a, a, b);
    if (!chosen.open() || (a.open() && b.open())) {
        return chosen;
    }
    return chosen.with_open(op == Op::min ? chosen.real() < 0 : chosen.real() > 0);
}

Num clamp(const Num &value, const Num &lo, const Num &hi) {
    return max(min(value, hi), lo);
}

Num abs(const Num &a) {
    return choose(a < 0, -a, a);
}

Num as_number(Cond condition) {
    return choose(condition, 1, 0);
}

Cond detail::may_be_open(const Num &a) {
    return Cond::from_term(build(Op::is_open, Sort::boolean, {a.term()}));
}

Num pow2(const Num &exponent) {
    return unary(Op::pow2, false, exponent, [&] {
        return Wide::power_of_two(static_cast<int>(clamp(exponent, 0, max_exponent).integer().low_bits()));
    });
}

Num wrapped(Type type, const Num &a) {
    if (!a.is_known()) {
        return build_binary(type.is_signed() ? Op::wrap_signed : Op::wrap_unsigned, a, type.bits);
    }
    const int spare = 64 - type.bits;
    const uint64_t at_top = a.integer().low_bits() << spare;
    const Num value = type.is_signed() ? Num(static_cast<int64_t>(at_top) >> spare) : Num(at_top >> spare);
    return value.with_open(a.open());
}

Num operator&(const Num &a, const Num &b) {
    return arithmetic(Op::bit_and, a, b, a.open() || b.open(), std::bit_and<>());
}

Num operator|(const Num &a, const Num &b) {
    return arithmetic(Op::bit_or, a, b, a.open() || b.open(), std::bit_or<>());
}

Num operator^(const Num &a, const Num &b) {
    return arithmetic(Op::bit_xor, a, b, a.open() || b.open(), std::bit_xor<>());
}

Num operator~(const Num &a) {
    return -1 - a;
}

Num smear(const Num &a) {
    return unary(Op::smear, false, a, [&] {
        return Wide::power_of_two(64 - std::countl_zero(a.integer().low_bits())) - 1;
    });
}

Num popcount(const Num &a) {
    return unary(Op::popcount, false, a, [&] { return std::popcount(a.integer().low_bits()); });
}

Num to_real(const Num &a) {
    return a.is_real() ? a : unary(Op::to_real, true, a, [&] { return a.real(); });
}

Num floor(const Num &a) {
    return a.is_known() ? Num(std::floor(a.real())).with_open(a.open()) : to_real(to_integer(a));
}

Num to_integer(const Num &a) {
    return unary(Op::to_integer, false, a, [&] { return Wide::from_double(std::floor(a.real())); });
}

Num math(Op op, const Num &a) {
    return unary(op, true, to_real(a), [&] { return compute_math(op, a.real()); });
}

Num nearest(Type type, const Num &a) {
    return a.is_known() ? rounded(type, a) : build_num(Op::ignore_rounding, true, {to_real(a).term()});
}

Num rounded(Type type, const Num &a) {
    if (type.bits == 64) {
        return unary(Op::round_to_float64, true, to_real(a), [&] { return a.real(); });
    }
    // An integer is rounded once, as the hardware does, and not by way of a double.
    const auto single = [&] {
        return a.is_real() ? static_cast<float>(a.real()) : a.integer().nearest<float>();
    };
    if (type == types::float32) {
        return unary(Op::round_to_float32, true, to_real(a), [&] { return double{single()}; });
    }
    // Compiled code reaches a half-precision type by way of float32.
    const bool is_ieee = type == types::float16;
    return unary(is_ieee ? Op::round_to_float16 : Op::round_to_bfloat16, true, to_real(a), [&] {
        return is_ieee ? double{Halide::float16_t(single())} : double{Halide::bfloat16_t(single())};
    });
}

} // namespace boundsmith
