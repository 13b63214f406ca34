// Whole files. Both throw std::system_error, which names the path.
#pragma once

#include <filesystem>
#include <string>

namespace boundsmith {

std::string read_file(const std::filesystem::path &path, size_t most_bytes = SIZE_MAX);

// Whatever happens, the file is either as it was or whole.
void write_file(const std::filesystem::path &path, const std::string &contents);

} // namespace boundsmith
