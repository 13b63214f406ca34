// The texts of stock_answers.h and stock_wire.h, as they were when the program was built.
#pragma once

#include <map>
#include <string_view>

namespace boundsmith {

// By their paths in the repository.
extern const std::map<std::string_view, std::string_view> stock_sources;

} // namespace boundsmith
