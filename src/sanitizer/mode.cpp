#include "src/sanitizer/mode.h"

#include <Halide.h>

namespace boundsmith::sanitizer {

std::optional<Mode> mode_named(std::string_view list) {
    const std::map<std::string, std::vector<bool Mode::*>> words{
        {"1", {&Mode::values, &Mode::promises, &Mode::arithmetic, &Mode::races}},
        {"bounds", {}},
        {"values", {&Mode::values}},
        {"promises", {&Mode::promises}},
        {"arithmetic", {&Mode::arithmetic}},
        {"races", {&Mode::races}},
        {"every-access", {&Mode::every_access}},
        {"terse", {&Mode::is_terse}}};
    Mode mode;
    for (const std::string &word : Halide::Internal::split_string(std::string(list), ",")) {
        const auto found = words.find(word == "all" ? "1" : word);
        if (found == words.end()) {
            return std::nullopt;
        }
        for (bool Mode::*const flag : found->second) {
            mode.*flag = true;
        }
    }
    return mode;
}

} // namespace boundsmith::sanitizer
