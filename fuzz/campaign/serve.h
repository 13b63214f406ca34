#pragma once

#include <string>

namespace boundsmith::fuzz {

// The whole life of a worker process: answers requests until there are no more.
void serve(const std::string &target, bool optimize);

} // namespace boundsmith::fuzz
