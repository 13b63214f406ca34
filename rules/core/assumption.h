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

inline constexpr std::array all{
    &affine_ends,        &invariant_as_written, &floats_as_reals, &finite_floats,
    &rounding_increases, &math_increases,       &unit_waves};

} // namespace assumptions
} // namespace boundsmith
