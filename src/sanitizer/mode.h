// What a user asks the sanitizer to look for.
#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

namespace boundsmith::sanitizer {

inline constexpr const char *mode_variable = "BOUNDSMITH_SANITIZE";
// Names a file, which must exist. A sanitized pipeline adds a line to it for each fault.
inline constexpr const char *faults_variable = "BOUNDSMITH_FAULTS";
// The kind of a line there that is no fault, and tells of a pipeline that could not be sanitized.
inline constexpr const char *unchecked_kind = "unchecked";

// Bounds are always checked.
struct Mode {
    bool values = false;
    bool promises = false;
    bool arithmetic = false;
    bool races = false;
    // Whether to check even the accesses that the engine's rules show to be safe.
    bool every_access = false;
    // For the fuzzer's own use. A fault gives only `terse_status`, which compiles far sooner.
    bool is_terse = false;

    // A promise or a conversion is no fault when it is about garbage.
    bool follows_values() const { return values || promises || arithmetic; }
};

inline constexpr int terse_status = -1000;

inline constexpr const char *mode_choices =
    "all, or a list with commas of bounds, values, promises, arithmetic, races and every-access";

std::optional<Mode> mode_named(std::string_view list);

inline bool is_asked_for() {
    const char *list = std::getenv(mode_variable);
    return list != nullptr && list[0] != '\0' && std::string_view(list) != "0";
}

} // namespace boundsmith::sanitizer
