#include "tools/findings/baseline.h"

#include "verifier/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith::findings {
namespace {

constexpr int baseline_format = 1;

bool is_about(const Baseline::Entry &entry, std::span<const Subject> subjects) {
    return std::ranges::count(subjects, entry.pipeline, &Subject::key) > 0;
}

} // namespace

Baseline::Baseline(const std::filesystem::path &file) try {
    constexpr size_t most_bytes = size_t{64} << 20U;
    const nlohmann::json whole = nlohmann::json::parse(read_file(file, most_bytes));
    if (!whole.is_object() || !whole.contains("baseline") || !whole.at("baseline").is_array()) {
        throw std::invalid_argument(file.string() + " is no baseline; --write-baseline makes one");
    }
    if (whole.at("format") != baseline_format) {
        throw std::invalid_argument(fmt::format(
            "the baseline {} has format {}, and this release reads format {}", file.string(),
            whole.at("format").dump(), baseline_format));
    }
    for (const nlohmann::json &entry : whole.at("baseline")) {
        entries_.push_back({entry.at("fingerprint"), entry.at("pipeline"), entry.at("verdict"),
                            entry.value("kind", ""), entry.value("func", ""), entry.value("file", "")});
    }
} catch (const nlohmann::json::exception &error) {
    const std::string_view said = error.what();
    throw std::invalid_argument(fmt::format(
        "cannot read the baseline {}, which must be JSON in UTF-8: {}", file.string(),
        said.substr(said.find(' ') + 1)));
}

void Baseline::mark(std::span<Finding> findings) const {
    for (Finding &finding : findings) {
        // A doubt that has become a fault is news.
        const bool is_known = std::ranges::any_of(entries_, [&](const Entry &entry) {
            return entry.fingerprint == finding.fingerprint &&
                   (entry.verdict == "refuted" || !finding.is_refuted);
        });
        if (is_known && finding.state == Finding::State::is_new && finding.can_be_accepted()) {
            finding.state = Finding::State::in_the_baseline;
        }
    }
}

std::vector<Baseline::Entry>
Baseline::stale(std::span<const Finding> findings, std::span<const Subject> subjects) const {
    std::vector<Entry> found;
    std::ranges::copy_if(entries_, std::back_inserter(found), [&](const Entry &entry) {
        return is_about(entry, subjects) &&
               std::ranges::count(findings, entry.fingerprint, &Finding::fingerprint) == 0;
    });
    return found;
}

void Baseline::replace(std::span<const Finding> findings, std::span<const Subject> subjects,
                       const std::filesystem::path &root) {
    std::erase_if(entries_, [&](const Entry &entry) { return is_about(entry, subjects); });
    for (const Finding &finding : findings) {
        if (finding.can_be_accepted() && finding.state != Finding::State::suppressed) {
            entries_.push_back(
                {finding.fingerprint, finding.pipeline_key, finding.is_refuted ? "refuted" : "undecided",
                 std::string(finding.kind->name), without_numbering(finding.func),
                 path_from(root, finding.place.file)});
        }
    }
    std::ranges::sort(entries_, {}, [](const Entry &entry) {
        return std::tie(entry.pipeline, entry.fingerprint);
    });
}

std::string Baseline::to_text() const {
    using Json = nlohmann::ordered_json;
    Json whole{{"format", baseline_format}, {"baseline", Json::array()}};
    for (const Entry &entry : entries_) {
        whole["baseline"].push_back(
            {{"pipeline", entry.pipeline},
             {"func", entry.func},
             {"kind", entry.kind},
             {"verdict", entry.verdict},
             {"file", entry.file},
             {"fingerprint", entry.fingerprint}});
    }
    return whole.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace boundsmith::findings
