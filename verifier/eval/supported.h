// The sizes and Params that a team supports. A proof need not cover any others.
#pragma once

#include "rules/core/range.h"

#include <map>

namespace boundsmith {

struct Supported {
    // Of each extent of each input and output, and how far each min is from zero.
    std::optional<int> max_size{};
    std::map<std::string, Range> params{};

    // Of a Param or a field of a buffer, within its type. Nothing if it has no limit. Throws HasNoMeaning if
    // the type has no value in it.
    std::optional<Range> range_of(const std::string &name, Type type) const;
    // As in "sizes up to 16384" or "radius in [0, 32]", for a name that has a range.
    std::string describe(const std::string &name) const;
    // All of those.
    std::vector<std::string> describe() const;
};

// As in "in.min.0".
bool is_field_name(std::string_view name, std::string_view field);

} // namespace boundsmith
