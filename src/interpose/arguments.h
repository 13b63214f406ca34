#pragma once

#include <concepts>

namespace boundsmith {

// For code that serves many rows of the table of entry points. Null if the row has no such argument.
template <class Wanted, class... Arguments>
const Wanted *argument_of_type(const Arguments &...arguments) {
    const Wanted *found = nullptr;
    (
        [&] {
            if constexpr (std::same_as<Arguments, Wanted>) {
                found = &arguments;
            }
        }(),
        ...);
    return found;
}

} // namespace boundsmith
