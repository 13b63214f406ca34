#pragma once

#include <array>
#include <string_view>

namespace boundsmith {

// Something that a proof takes as given. The report lists the proofs that use each.
struct Assumption {
    std::string_view name;
    std::string_view statement;
};

namespace assumptions {

inline constexpr Assumption affine_ends{
    "affine-ends", "An int32 or int64 end that is affine, like Halide's own loop bounds, does not overflow."};

inline constexpr Assumption invariant_as_written{
    "invariant-as-written",
    "An operation in which nothing varies is its own bound, and is as defined there as in the program."};

inline constexpr Assumption floats_as_reals{
    "floats-as-reals", "Ordinary float arithmetic is exact, as Halide treats it: rounding is ignored."};

inline constexpr Assumption finite_floats{
    "finite-floats", "No float operand, result or end is NaN or infinite."};

inline constexpr Assumption rounding_increases{
    "rounding-increases", "Rounding to float32 or float64 never reverses the order of two numbers."};

inline constexpr Assumption math_increases{
    "math-increases", "sqrt, exp and log increase on their domains, and sqrt and exp are not negative."};

inline constexpr Assumption unit_waves{"unit-waves", "sin and cos lie between -1 and 1."};

inline constexpr Assumption abs_of_ends{
    "abs-of-ends", "abs or absd of affine int32 or int64 ends fits the signed type. That of data need not."};

inline constexpr Assumption casts_fit{
    "casts-fit", "Only with --casts assume-fit: a value that is cast to int32 or int64 fits."};

inline constexpr Assumption valid_host_copy{
    "valid-host-copy", "An input that is read at a fixed position can be read there on the host, on entry."};

inline constexpr Assumption param_ranges{
    "param-ranges", "A Param lies in its declared range, which a pipeline checks unless asserts are off."};

inline constexpr std::array all{
    &affine_ends,        &invariant_as_written, &floats_as_reals, &finite_floats,
    &rounding_increases, &math_increases,       &unit_waves,      &abs_of_ends,
    &casts_fit,          &valid_host_copy,      &param_ranges};

} // namespace assumptions
} // namespace boundsmith
