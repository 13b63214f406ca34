// What the verifier plugs in to run a rule on unknown numbers. The engine never installs one.
#pragma once

#include <cstdint>
#include <span>

namespace boundsmith {

class Num;

using TermId = uint32_t;
inline constexpr TermId false_term = 0;
inline constexpr TermId true_term = 1;
inline constexpr TermId no_term = UINT32_MAX;

enum class Sort : uint8_t { boolean, integer, real };

// Each is described at the function of num.h that builds it.
enum class Op : uint8_t {
    constant,
    variable,
    add,
    sub,
    mul,
    div,
    mod,
    min,
    max,
    choose,
    pow2,
    wrap_signed,
    wrap_unsigned,
    bit_and,
    bit_or,
    bit_xor,
    smear,
    popcount,
    to_real,
    to_integer,
    sqrt,
    exp,
    log,
    sin,
    cos,
    round_to_float16,
    round_to_bfloat16,
    round_to_float32,
    round_to_float64,
    ignore_rounding,
    is_open,
    less,
    equal,
    both,
    either,
    negation,
    unspecified,
};

constexpr bool is_rounding(Op op) {
    return op >= Op::round_to_float16 && op <= Op::round_to_float64;
}

class TermBuilder {
public:
    virtual ~TermBuilder() = default;
    virtual TermId constant(const Num &known) = 0;
    virtual TermId apply(Op op, Sort sort, std::span<const TermId> operands) = 0;
};

inline constinit thread_local TermBuilder *term_builder = nullptr;

} // namespace boundsmith
