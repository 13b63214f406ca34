// Some Halide on this machine, which need not be the one that this program runs on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace boundsmith {

struct InstalledHalide {
    std::filesystem::path include;
    std::filesystem::path library;

    // A wheel's `halide` folder, an installation, or a build folder. Throws std::invalid_argument.
    static InstalledHalide in(const std::filesystem::path &folder);
    // The one that this program runs on.
    static InstalledHalide own();
    // The one that a program links, or that a Python imports. The command is not run.
    static std::optional<InstalledHalide> used_by(const std::vector<std::string> &command);

    std::filesystem::path folder() const { return include.parent_path(); }
    // As in "21.0.0". All commits of main between two releases have the same.
    std::string version() const;
    // Of Halide.h, which is all that a build against it depends on.
    std::string digest() const;

    // NAME=VALUE for each variable that makes the loader, Python and CMake find this one first.
    std::vector<std::string> environment() const;

    // Gives the compiler's complaints, or nothing if it built.
    std::string build(const std::filesystem::path &source, const std::filesystem::path &program) const;
};

// It names the Halide that each command is about.
inline constexpr const char *halide_variable = "BOUNDSMITH_HALIDE";

} // namespace boundsmith
