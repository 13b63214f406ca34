// The files that people read. The store has all that is in them.
#pragma once

#include "fuzz/campaign/store.h"

namespace boundsmith::fuzz {

// Without its extension, which is .json for the case and .cpp for the program.
std::filesystem::path path_of(const std::filesystem::path &folder, const Finding &finding);

// Writes those that are missing or out of date. Gives the number of causes.
size_t write_finding_files(const std::filesystem::path &folder, const std::vector<StoredFinding> &findings);

} // namespace boundsmith::fuzz
