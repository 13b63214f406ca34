// The faults that sanitized pipelines wrote down.
#pragma once

#include "tools/cli/output.h"

#include <filesystem>
#include <set>

namespace boundsmith {

// As the schema has them. Those of one kind, from one stage and about one buffer, are the first and a count.
// Beside them is why each pipeline that was not sanitized could not be.
std::pair<Json, std::set<std::string>> read_faults(const std::filesystem::path &file);

void print_unchecked(const std::set<std::string> &reasons);

std::string describe_faults(const Json &faults);

} // namespace boundsmith
