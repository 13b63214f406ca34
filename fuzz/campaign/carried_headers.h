// The headers that are copied into standalone programs and bundles, as they were when the program was built.
#pragma once

#include <map>
#include <string_view>

namespace boundsmith::fuzz {

// By their paths in the repository.
extern const std::map<std::string_view, std::string_view> carried_headers;

} // namespace boundsmith::fuzz
