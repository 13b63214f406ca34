// One HTML file that needs nothing else. The results go in as data, and the scripts in page/ draw them.
#pragma once

#include "tools/report/result.h"

#include <vector>

namespace boundsmith::report {

// The order of the results does not matter. Tightness is measured here, on `jobs` threads.
std::string page_of(std::vector<Result> results, const std::string &version, unsigned jobs);

} // namespace boundsmith::report
