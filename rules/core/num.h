// The numbers that rules compute with. In the engine they are known values. Under proof they are terms,
// so the verifier runs the very machine code that ships.
#pragma once

#include "rules/core/term.h"
#include "rules/core/type.h"
#include "rules/core/wide.h"

namespace boundsmith {

// A truth value. It has no conversion to bool: branch with holds(), which the verifier can follow.
class Cond {
public:
    template <std::same_as<bool> T>
    Cond(T truth) : term_(truth ? true_term : false_term) {}
    static Cond from_term(TermId term) {
        Cond cond = false;
        cond.term_ = term;
        return cond;
    }

    bool is_known() const { return term_ <= true_term; }
    bool is_true() const { return term_ == true_term; }
    bool is_false() const { return term_ == false_term; }
    TermId term() const { return term_; }

private:
    TermId term_;
};

// An ideal integer or real. Known reals are doubles.
//
// A known number is *open* when it stands in for a missing bound, or was computed from such a number.
// Openness changes no value. It only decides whether a bound is worth reporting.
class Num {
public:
    Num() = default;
    template <std::integral T>
    Num(T value) : integer_(value) {}
    Num(const Wide &value) : integer_(value) {}
    Num(double value) : real_(value), is_real_(true) {}
    static Num from_term(TermId term, bool real) {
        Num num;
        num.term_ = term;
        num.is_real_ = real;
        return num;
    }

    bool is_known() const { return term_ == no_term; }
    bool is_real() const { return is_real_; }
    Sort sort() const { return is_real_ ? Sort::real : Sort::integer; }
    TermId term() const { return is_known() ? term_builder->constant(*this) : term_; }

    // For known numbers only.
    const Wide &integer() const { return integer_; }
    double real() const { return is_real_ ? real_ : integer_.nearest<double>(); }
    bool open() const { return open_; }
    Num with_open(bool open) const {
        Num num = *this;
        num.open_ = open;
        return num;
    }
    std::string to_string() const;

private:
    union {
        Wide integer_{};
        double real_;
    };
    TermId term_ = no_term;
    bool is_real_ = false;
    bool open_ = false;
};

namespace detail {
Cond connect(Op op, Cond a, Cond b);
Cond compare(Op op, const Num &a, const Num &b);
inline bool known_integers(const Num &a, const Num &b) {
    return a.is_known() && b.is_known() && !a.is_real() && !b.is_real();
}
inline bool alike_integers(const Num &a, const Num &b) {
    return known_integers(a, b) && a.open() == b.open();
}
// The general cases of what is inline below.
Num add(const Num &a, const Num &b);
Num subtract(const Num &a, const Num &b);
Num choose(Cond condition, const Num &if_true, const Num &if_false);
Num pick(Op op, const Num &a, const Num &b);
Cond may_be_open(const Num &a);
} // namespace detail

inline Cond operator&&(Cond a, Cond b) {
    return a.is_known() && b.is_known() ? a.is_true() && b.is_true() : detail::connect(Op::both, a, b);
}
inline Cond operator||(Cond a, Cond b) {
    return a.is_known() && b.is_known() ? a.is_true() || b.is_true() : detail::connect(Op::either, a, b);
}
inline Cond operator!(Cond a) {
    return a.is_known() ? a.is_false() : detail::connect(Op::negation, a, a);
}
inline Cond implies(Cond premise, Cond conclusion) {
    return !premise || conclusion;
}

inline Cond operator<(const Num &a, const Num &b) {
    return detail::known_integers(a, b) ? a.integer() < b.integer() : detail::compare(Op::less, a, b);
}
inline Cond operator==(const Num &a, const Num &b) {
    return detail::known_integers(a, b) ? a.integer() == b.integer() : detail::compare(Op::equal, a, b);
}
inline Cond operator>(const Num &a, const Num &b) {
    return b < a;
}
inline Cond operator<=(const Num &a, const Num &b) {
    return !(b < a);
}
inline Cond operator>=(const Num &a, const Num &b) {
    return !(a < b);
}
inline Cond operator!=(const Num &a, const Num &b) {
    return !(a == b);
}

// If either operand is real, so is the result. Integer division is Euclidean; x / 0 and x % 0 are 0.
inline Num operator+(const Num &a, const Num &b) {
    return detail::known_integers(a, b)
               ? Num(a.integer() + b.integer()).with_open(a.open() || b.open())
               : detail::add(a, b);
}
inline Num operator-(const Num &a, const Num &b) {
    return detail::known_integers(a, b)
               ? Num(a.integer() - b.integer()).with_open(a.open() || b.open())
               : detail::subtract(a, b);
}
Num operator*(const Num &a, const Num &b);
Num operator/(const Num &a, const Num &b);
Num operator%(const Num &a, const Num &b);
Num operator-(const Num &a);

inline Num choose(Cond condition, const Num &if_true, const Num &if_false) {
    if (condition.is_known() && if_true.is_real() == if_false.is_real()) {
        return condition.is_true() ? if_true : if_false;
    }
    return detail::choose(condition, if_true, if_false);
}
inline Num min(const Num &a, const Num &b) {
    return detail::alike_integers(a, b) ? (a.integer() < b.integer() ? a : b) : detail::pick(Op::min, a, b);
}
inline Num max(const Num &a, const Num &b) {
    return detail::alike_integers(a, b) ? (b.integer() < a.integer() ? a : b) : detail::pick(Op::max, a, b);
}
Num clamp(const Num &value, const Num &lo, const Num &hi);
Num abs(const Num &a);
// 1 for true and 0 for false, as Halide's bool.
Num as_number(Cond condition);
// Under proof this may be either, so a rule that asks is proved for both answers.
inline Cond is_open(const Num &a) {
    return a.is_known() ? a.open() : detail::may_be_open(a);
}

inline constexpr int max_exponent = 127;
// 2^n, with n held to [0, max_exponent].
Num pow2(const Num &exponent);
// The value of an integer type that has the same low bits.
Num wrapped(Type type, const Num &a);

// Two's complement, with the sign extended forever.
Num operator&(const Num &a, const Num &b);
Num operator|(const Num &a, const Num &b);
Num operator^(const Num &a, const Num &b);
Num operator~(const Num &a);
// These two read the low 64 bits. smear() sets every bit below the top one.
Num smear(const Num &a);
Num popcount(const Num &a);

Num to_real(const Num &a);
Num floor(const Num &a);
// The floor of a real as an integer. It must be less than 2^128 in size.
Num to_integer(const Num &a);
// `op` is sqrt, exp, log, sin or cos.
Num math(Op op, const Num &a);
// The nearest value of a float type.
Num rounded(Type type, const Num &a);
// The same for a known number, but under proof it changes nothing: the assumption floats-as-reals.
Num nearest(Type type, const Num &a);

} // namespace boundsmith
