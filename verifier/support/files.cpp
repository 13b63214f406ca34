#include "verifier/support/files.h"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <iostream>

namespace boundsmith {

std::string read_file(const std::filesystem::path &path, size_t most_bytes) {
    // NOLINTNEXTLINE(misc-const-correctness): it is read through the reference.
    std::ifstream file(path == "-" ? "" : path, std::ios::binary);
    std::istream &stream = path == "-" ? std::cin : file;
    std::error_code is_no_plain_file;
    const uintmax_t size = std::filesystem::file_size(path, is_no_plain_file);
    bool is_too_long = !is_no_plain_file && size > most_bytes;
    std::string contents;
    for (std::string part(size_t{1} << 16U, '\0'); stream && !is_too_long;
         is_too_long = contents.size() > most_bytes) {
        contents.append(part, 0, static_cast<size_t>(stream.read(part.data(), std::ssize(part)).gcount()));
    }
    if (is_too_long) {
        throw std::system_error(
            EFBIG, std::generic_category(),
            path.string() + " is past the limit of " + std::to_string(most_bytes) + " bytes");
    }
    if (!stream.eof()) {
        throw std::system_error(
            is_no_plain_file ? is_no_plain_file : std::error_code(errno, std::generic_category()),
            "cannot read " + path.string());
    }
    return contents;
}

std::string digest_of(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

void write_file(const std::filesystem::path &path, const std::string &contents) {
    const std::filesystem::path partial = fmt::format("{}.{}.partial", path.string(), gettid());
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
