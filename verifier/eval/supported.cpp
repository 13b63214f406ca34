#include "verifier/eval/supported.h"

#include "verifier/eval/evaluator.h"

#include <fmt/format.h>

namespace boundsmith {

bool is_field_name(std::string_view name, std::string_view field) {
    const size_t last_dot = name.find_last_not_of("0123456789");
    return last_dot + 1 < name.size() &&
           name.substr(0, last_dot + 1).ends_with("." + std::string(field) + ".");
}

std::optional<Range> Supported::range_of(const std::string &name, Type type) const {
    const auto param = params.find(name);
    if (param == params.end() || type.is_opaque()) {
        const bool is_a_size = is_field_name(name, "min") || is_field_name(name, "extent");
        return max_size && is_a_size ? std::optional(Range{-*max_size, *max_size}) : std::nullopt;
    }
    const Num &lo = param->second.lo;
    const Num &hi = param->second.hi;
    const Range whole = limits(type);
    const auto below = [](const Num &end) {
        return end.is_real() ? to_integer(clamp(end, -0x1p70, 0x1p70)) : end;
    };
    // The nearest floats are what a caller would pass for the ends.
    const Range range =
        type.is_float() ? Range{min(to_real(lo), rounded(type, lo)), max(to_real(hi), rounded(type, hi))}
                        : Range{-below(-lo), below(hi)};
    if ((max(range.lo, whole.lo) > min(range.hi, whole.hi)).is_true()) {
        throw HasNoMeaning(
            fmt::format("the settings have {}, where no {} lies", describe(name), type.name()));
    }
    return Range{max(range.lo, whole.lo), min(range.hi, whole.hi)};
}

std::string Supported::describe(const std::string &name) const {
    const auto param = params.find(name);
    return param == params.end()
               ? fmt::format("sizes up to {}", max_size.value_or(0))
               : fmt::format(
                     "{} in [{}, {}]", name, param->second.lo.to_string(), param->second.hi.to_string());
}

std::vector<std::string> Supported::describe() const {
    std::vector<std::string> all(max_size ? 1 : 0, describe(""));
    for (const auto &[name, range] : params) {
        all.push_back(describe(name));
    }
    return all;
}

} // namespace boundsmith
