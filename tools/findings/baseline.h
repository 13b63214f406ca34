// The findings that a team already knows of.
#pragma once

#include "tools/findings/finding.h"

namespace boundsmith::findings {

class Baseline {
public:
    struct Entry {
        std::string fingerprint;
        // As in Finding::pipeline_key.
        std::string pipeline;
        // "refuted" or "undecided".
        std::string verdict;
        // These are only for the reader.
        std::string kind{};
        std::string func{};
        std::string file{};
    };

    Baseline() = default;
    // Throws std::invalid_argument or std::system_error, which names the file and the cause.
    explicit Baseline(const std::filesystem::path &file);

    void mark(std::span<Finding> findings) const;
    // Several commands can share a baseline, so these two leave the entries of other subjects alone.
    std::vector<Entry> stale(std::span<const Finding> findings, std::span<const Subject> subjects) const;
    void replace(std::span<const Finding> findings, std::span<const Subject> subjects,
                 const std::filesystem::path &root);

    std::string to_text() const;

private:
    std::vector<Entry> entries_;
};

} // namespace boundsmith::findings
