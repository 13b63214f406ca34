// Boundsmith's directives for Halide programs. They need only this header, and do nothing under stock Halide.
#pragma once

#include <Halide.h>

#include <array>
#include <string>
#include <string_view>

namespace boundsmith {

// How much of a Func's definition its callers' bounds may see.
enum class ValueBounds {
    // One range for all of its arguments, as in stock Halide.
    opaque,
    // Bounds that follow its arguments, while they stay within the size budget.
    automatic,
    // The same, with no budget.
    transparent,
};

namespace detail {
inline constexpr std::string_view value_bounds_tag = "boundsmith.value_bounds=";
inline constexpr std::array<std::string_view, 3> value_bounds_names{"opaque", "automatic", "transparent"};
} // namespace detail

// The last call wins. It is kept as a trace tag, which Halide copies and serializes with the Func.
// In Python: f.add_trace_tag("boundsmith.value_bounds=opaque").
inline Halide::Func set_value_bounds(Halide::Func func, ValueBounds choice) {
    std::string tag(detail::value_bounds_tag);
    return func.add_trace_tag(tag.append(detail::value_bounds_names.at(static_cast<size_t>(choice))));
}

} // namespace boundsmith
