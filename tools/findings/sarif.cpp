#include "tools/findings/sarif.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith::findings {
namespace {

using Sarif = nlohmann::ordered_json;

std::string as_a_uri(const std::string &path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char letter : path) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain =
            byte < 128 &&
            (std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos);
        uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return uri;
}

// In a message, square brackets can make a link and braces a placeholder.
Sarif message_of(const std::string &words) {
    std::string text;
    for (const char letter : words) {
        text += letter == '[' || letter == ']' || letter == '\\' ? "\\"
                : letter == '{'                                  ? "{"
                : letter == '}'                                  ? "}"
                                                                 : "";
        text += letter;
    }
    return {{"text", text}};
}

Sarif location_of(const Finding &finding, const std::filesystem::path &root) {
    Sarif location{{"logicalLocations",
                    Sarif::array({{{"name", finding.func.empty() ? finding.pipeline : finding.func}}})}};
    if (const std::string file = path_from(root, finding.place.file); !file.empty()) {
        Sarif &physical = location["physicalLocation"];
        physical = {
            {"artifactLocation", {{"uri", as_a_uri(file)}}},
            {"region", {{"startLine", finding.place.line}, {"snippet", {{"text", text_at(finding.place)}}}}}};
        if (!file.starts_with('/')) {
            physical["artifactLocation"]["uriBaseId"] = "SRCROOT";
        }
    }
    return location;
}

Sarif sarif_of(const Finding &finding, const std::filesystem::path &root) {
    Sarif result{
        {"ruleId", finding.kind->name},
        {"ruleIndex", std::ranges::find(kinds::all, finding.kind) - kinds::all.begin()},
        {"level", finding.is_refuted ? "error" : "warning"},
        {"message", message_of(finding.summary + "." + (finding.fix.empty() ? "" : "\nFix: " + finding.fix) +
                               "\n" + finding.detail)},
        {"locations", Sarif::array({location_of(finding, root)})},
        {"partialFingerprints", {{"boundsmith/v1", finding.fingerprint}}},
        {"suppressions", Sarif::array()}};
    if (finding.state != Finding::State::is_new) {
        result["suppressions"].push_back(
            {{"kind", "external"},
             {"justification", finding.state == Finding::State::suppressed ? finding.reason_to_suppress
                                                                           : "It is in the baseline."}});
    }
    return result;
}

} // namespace

std::string
as_sarif(std::span<const Finding> findings, const std::filesystem::path &root, const std::string &version) {
    Sarif run{
        {"tool", {{"driver", {{"name", "Boundsmith"}, {"version", version}, {"rules", Sarif::array()}}}}},
        {"originalUriBaseIds", {{"SRCROOT", {{"uri", as_a_uri(root / "")}}}}},
        {"invocations",
         Sarif::array({{{"executionSuccessful", std::ranges::all_of(findings, &Finding::can_be_accepted)}}})},
        {"results", Sarif::array()}};
    for (const Kind *kind : kinds::all) {
        run["tool"]["driver"]["rules"].push_back(
            {{"id", kind->name}, {"shortDescription", {{"text", kind->about}}}});
    }
    for (const Finding &finding : findings) {
        run["results"].push_back(sarif_of(finding, root));
    }
    return Sarif{{"version", "2.1.0"}, {"runs", Sarif::array({run})}}.dump(
               2, ' ', false, Sarif::error_handler_t::replace) +
           "\n";
}

} // namespace boundsmith::findings
