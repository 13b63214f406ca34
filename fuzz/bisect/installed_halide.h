// Builds a standalone program against some Halide.
#pragma once

#include <filesystem>
#include <string>

namespace boundsmith {

struct InstalledHalide {
    std::filesystem::path include;
    std::filesystem::path library;

    // A wheel's `halide` folder, an installation, or a build folder. Throws std::invalid_argument.
    static InstalledHalide in(const std::filesystem::path &folder);
    // The one that this program runs on.
    static InstalledHalide own();

    // Gives the compiler's complaints, or nothing if it built.
    std::string build(const std::filesystem::path &source, const std::filesystem::path &program) const;
};

} // namespace boundsmith
