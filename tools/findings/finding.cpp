#include "tools/findings/finding.h"

#include "verifier/support/files.h"

#include <fmt/format.h>

namespace boundsmith::findings {
namespace {

namespace fs = std::filesystem;

bool is_a_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

} // namespace

bool is_made_up(const std::string &name) {
    const std::string_view stem = std::string_view(name).substr(0, name.find('$'));
    return stem.size() > 1 && std::ranges::all_of(stem.substr(1), is_a_digit);
}

std::string without_numbering(const std::string &name) {
    std::string plain;
    // A wrapper is named after both of its Funcs, with underscores between.
    for (const std::string &part : Halide::Internal::split_string(name, "_")) {
        plain += (is_made_up(part) ? part.substr(0, 1) : part.substr(0, part.find('$'))) + "_";
    }
    return plain.substr(0, plain.size() - 1);
}

std::string identity_of(const SourceLine &place) {
    std::string line = text_at(place);
    std::erase(line, ' ');
    return fs::path(place.file).filename().string() + ":" + line;
}

void give_fingerprints(std::span<Finding> findings) {
    constexpr size_t digits = 20;
    std::map<std::string, int> times_seen;
    for (Finding &finding : findings) {
        const std::string identity = fmt::format(
            "{}\n{}\n{}\n{}", finding.kind->name, finding.pipeline_key, without_numbering(finding.func),
            identity_of(finding.place));
        finding.fingerprint =
            fmt::format("{}:{}", digest_of(identity).substr(0, digits), ++times_seen[identity]);
    }
}

std::string path_from(const fs::path &folder, const std::string &file) {
    std::error_code kept_as_it_is;
    const fs::path relative = fs::relative(file, folder, kept_as_it_is);
    return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

std::string to_string(const SourceLine &place) {
    return fmt::format("{}:{}", path_from(fs::current_path(), place.file), place.line);
}

std::string describe(const Finding &finding) {
    const std::string start =
        !finding.place.file.empty() ? to_string(finding.place)
        : finding.pipeline.empty()
            ? "boundsmith"
            : finding.pipeline;
    std::string text = fmt::format(
        "{}: {}: {} [{}]\n{}{}{}", start, finding.is_refuted ? "error" : "warning", finding.summary,
        finding.kind->name, excerpt(finding.place), finding.fix.empty() ? "" : "  Fix: " + finding.fix + "\n",
        finding.detail);
    // A name must not steer the terminal.
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
    return text;
}

} // namespace boundsmith::findings
