#include "fuzz/campaign/finding_files.h"

#include "fuzz/campaign/standalone.h"
#include "verifier/support/files.h"

namespace boundsmith::fuzz {

std::filesystem::path path_of(const std::filesystem::path &folder, const Finding &finding) {
    std::string name;
    for (const char letter : finding.cause.id()) {
        const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
        name += is_plain ? std::string(1, letter) : name.ends_with('-') ? "" : "-";
    }
    name += name.ends_with('-') ? "" : "-";
    name += std::holds_alternative<PipelineCase>(finding.file.tried) ? "pipeline" : "expression";
    // These come and go, so they are kept apart.
    return folder / "findings" / (finding.is_shrunk ? name : "unshrunk/" + name);
}

size_t write_finding_files(const std::filesystem::path &folder, const std::vector<StoredFinding> &findings) {
    std::filesystem::remove_all(folder / "findings/unshrunk");
    std::set<std::string> causes;
    for (const auto &[finding, seconds] : findings) {
        const std::filesystem::path stem = path_of(folder, finding);
        const std::string case_file = stem.string() + ".json";
        const std::string text = to_text(finding.file);
        if (!std::filesystem::exists(case_file) || read_file(case_file) != text) {
            std::filesystem::create_directories(stem.parent_path());
            write_file(stem.string() + ".cpp", standalone_program(finding));
            write_file(case_file, text);
        }
        causes.insert(finding.cause.id());
    }
    return causes.size();
}

} // namespace boundsmith::fuzz
