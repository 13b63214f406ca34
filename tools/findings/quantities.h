// Times and sizes as people write them. Both throw std::invalid_argument, which says what is wanted.
#pragma once

#include <cstdint>
#include <string>

namespace boundsmith::findings {

// As in 90, 10m, 1.5h or 1h30m.
double seconds_in(const std::string &text);
// As in 512M or 4G.
uint64_t bytes_in(const std::string &text);

} // namespace boundsmith::findings
