// A project's boundsmith.toml.
#pragma once

#include "tools/findings/finding.h"
#include "verifier/eval/supported.h"

namespace boundsmith::findings {

// Each pattern is a glob.
struct Suppression {
    std::string kind = "*";
    std::string pipeline = "*";
    std::string func = "*";
    std::string file = "*";
    std::string reason{};
};

struct ProjectSettings {
    // The folder of the file, or with none the working folder. Paths in reports start here.
    std::filesystem::path root = std::filesystem::current_path();
    Supported supported{};
    std::vector<std::string> assumed{};
    std::vector<Suppression> suppressions{};
    std::optional<double> seconds{};
    std::optional<uint64_t> bytes{};
    std::filesystem::path baseline{};

    // This file, or if it is empty the nearest above the working folder. Throws std::invalid_argument, which
    // gives the line.
    static ProjectSettings read(std::filesystem::path file);

    void suppress(std::span<Finding> findings) const;
};

} // namespace boundsmith::findings
