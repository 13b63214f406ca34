// Whole files and folders. All of these throw std::system_error, which names the path.
#pragma once

#include <filesystem>
#include <string>

namespace boundsmith {

// It may be a pipe, or "-" for standard input.
std::string read_file(const std::filesystem::path &path, size_t most_bytes = SIZE_MAX);

// SHA-256, in hexadecimal.
std::string digest_of(std::string_view bytes);

// Whatever happens, the file is either as it was or whole.
void write_file(const std::filesystem::path &path, const std::string &contents);

// Removed with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder &) = delete;
    TemporaryFolder &operator=(const TemporaryFolder &) = delete;
    ~TemporaryFolder();

    const std::filesystem::path &path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace boundsmith
