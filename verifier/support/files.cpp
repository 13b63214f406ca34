#include "verifier/support/files.h"

#include <fstream>

namespace boundsmith {

std::string read_file(const std::filesystem::path &path, size_t most_bytes) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
        throw std::system_error(error, "cannot read " + path.string());
    }
    if (size > most_bytes) {
        throw std::system_error(
            EFBIG, std::generic_category(),
            path.string() + " is past the limit of " + std::to_string(most_bytes) + " bytes");
    }
    std::string contents(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size))) {
        throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
    }
    return contents;
}

void write_file(const std::filesystem::path &path, const std::string &contents) {
    const std::filesystem::path partial = path.string() + ".partial";
    if (!(std::ofstream(partial, std::ios::binary) << contents << std::flush)) {
        const int cause = errno;
        std::error_code ignored;
        std::filesystem::remove(partial, ignored);
        throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
    }
    std::filesystem::rename(partial, path);
}

TemporaryFolder::TemporaryFolder() {
    std::string name =
        std::filesystem::absolute(std::filesystem::temp_directory_path()) / "boundsmith-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace boundsmith
