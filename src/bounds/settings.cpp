#include "src/bounds/settings.h"

#include <charconv>

namespace boundsmith {
namespace {

// `parse` gives nothing for a value that is not one of `expected`.
template <class Value, class Parse>
void read(const char *variable, Value &value, const char *expected, Parse parse) {
    const std::string text = Halide::Internal::get_env_variable(variable);
    if (text.empty()) {
        return;
    }
    const std::optional<Value> parsed = parse(text);
    if (!parsed) {
        throw Halide::CompileError(
            std::string("boundsmith: ") + variable + " is '" + text + "', but must be " + expected + "\n");
    }
    value = *parsed;
}

auto one_of(std::string_view no, std::string_view yes) {
    return [=](std::string_view text) {
        return text == no || text == yes ? std::optional(text == yes) : std::nullopt;
    };
}

std::optional<size_t> count(std::string_view text) {
    size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Settings from_environment() {
    Settings chosen;
    read("BOUNDSMITH_CASTS", chosen.casts_fit, "wrap or assume-fit", one_of("wrap", "assume-fit"));
    read("BOUNDSMITH_VALUE_BOUNDS", chosen.value_bounds, "opaque, automatic or transparent",
         value_bounds_named);
    read("BOUNDSMITH_VALUE_BUDGET", chosen.value_budget, "a whole number", count);
    read("BOUNDSMITH_EXPLAIN", chosen.explain, "0 or 1", one_of("0", "1"));
    return chosen;
}

} // namespace

const Settings &settings() {
    static const Settings chosen = from_environment();
    return chosen;
}

std::optional<ValueBounds> value_bounds_named(std::string_view name) {
    const auto *const found =
        std::find(detail::value_bounds_names.begin(), detail::value_bounds_names.end(), name);
    if (found == detail::value_bounds_names.end()) {
        return std::nullopt;
    }
    return static_cast<ValueBounds>(found - detail::value_bounds_names.begin());
}

} // namespace boundsmith
