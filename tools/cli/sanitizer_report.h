// The faults that sanitized pipelines wrote down.
#pragma once

#include "tools/cli/output.h"

#include <filesystem>

namespace boundsmith {

// As the schema has them. Those of one kind, from one stage and about one buffer, are the first and a count.
Json read_faults(const std::filesystem::path &file);

std::string describe_faults(const Json &faults);

} // namespace boundsmith
