#pragma once

#include <array>
#include <string_view>

namespace boundsmith {

// Something that a proof takes as given. The report lists the proofs that use each.
struct Assumption {
    std::string_view name;
    std::string_view statement;
    // What the emitted code does so that no access strays where it is false. Empty if nothing.
    std::string_view enforcement{};
};

namespace assumptions {

inline constexpr std::string_view index_is_clamped = "An index that rests on it is clamped to its buffer.";

inline constexpr Assumption affine_ends{
    "affine-ends", "An int32 or int64 end that is affine, like Halide's own loop bounds, does not overflow.",
    "The pipeline checks each region that a Param, an input or a large constant could make overflow."};

inline constexpr Assumption invariant_as_written{
    "invariant-as-written",
    "An operation in which nothing varies is its own bound, and is as defined there as in the program.",
    "Where it may be undefined, nothing else is believed of its value."};

inline constexpr Assumption floats_as_reals{
    "floats-as-reals", "Ordinary float arithmetic is exact, as Halide treats it: rounding is ignored.",
    index_is_clamped};

inline constexpr Assumption finite_floats{
    "finite-floats", "No float operand, result or end is NaN or infinite.",
    "An index that rests on it is clamped to its buffer, and no comparison is decided by it."};

inline constexpr Assumption rounding_increases{
    "rounding-increases", "Rounding to a float type never reverses the order of two numbers.",
    index_is_clamped};

inline constexpr Assumption math_increases{
    "math-increases", "sqrt, exp and log increase on their domains, and sqrt and exp are not negative.",
    index_is_clamped};

inline constexpr Assumption unit_waves{"unit-waves", "sin and cos lie between -1 and 1.", index_is_clamped};

inline constexpr Assumption abs_of_ends{
    "abs-of-ends", "abs or absd of int32 or int64 coordinates fits the signed type. That of data need not.",
    index_is_clamped};

inline constexpr Assumption defined_operands{
    "defined-operands",
    "A shift or an offset is less than the width, and other operands are in their domains.",
    index_is_clamped};

inline constexpr Assumption valid_host_copy{
    "valid-host-copy", "An input that is read at a fixed position holds its latest values on the host.",
    "The pipeline first copies it from the device, and a bounds query does not read an empty one."};

inline constexpr Assumption param_ranges{
    "param-ranges", "A Param lies in its declared range.", "The pipeline checks it, unless asserts are off."};

inline constexpr Assumption rearranged_fits{
    "rearranged-fits", "No step of a rearranged expression overflows.",
    "Where one may, it is computed in int64, or the expression is left as it was."};

inline constexpr Assumption casts_fit{
    "casts-fit", "Only with --casts assume-fit: a value that is cast to int32 or int64 fits."};

inline constexpr Assumption index_arithmetic{
    "index-arithmetic",
    "The program's own index arithmetic does not overflow, nor does a side of a comparison in a bound."};

inline constexpr Assumption own_promises{
    "own-promises", "An unsafe_promise_clamped with no clamp round it is true."};

inline constexpr Assumption modest_coordinates{
    "modest-coordinates",
    "What is made of buffers' coordinates and constants up to 2^12 lies within 2^26 of zero."};

inline constexpr Assumption float_regions_nest{
    "float-regions-nest",
    "A float bound has one value wherever it is evaluated, so a tile's region lies in the image's."};

inline constexpr std::array all{
    &affine_ends,        &invariant_as_written, &floats_as_reals,    &finite_floats,
    &rounding_increases, &math_increases,       &unit_waves,         &abs_of_ends,
    &defined_operands,   &valid_host_copy,      &param_ranges,       &casts_fit,
    &index_arithmetic,   &own_promises,         &modest_coordinates, &float_regions_nest,
    &rearranged_fits};

} // namespace assumptions
} // namespace boundsmith
