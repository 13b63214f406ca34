// The page's assets, the schemas and the rules' source, as they were when the program was built.
#pragma once

#include <map>
#include <string_view>

namespace boundsmith::report {

// By their paths in the repository.
extern const std::map<std::string_view, std::string_view> carried_files;

} // namespace boundsmith::report
