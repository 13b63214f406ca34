// SARIF 2.1.0, for code scanning.
#pragma once

#include "tools/findings/finding.h"

namespace boundsmith::findings {

// Files below `root` are given from there.
std::string
as_sarif(std::span<const Finding> findings, const std::filesystem::path &root, const std::string &version);

} // namespace boundsmith::findings
