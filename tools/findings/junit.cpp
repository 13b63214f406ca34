#include "tools/findings/junit.h"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <sstream>

namespace boundsmith::findings {
namespace {

// XML has no way to write most control characters, or bytes that are not UTF-8.
std::string fit_for_xml(std::string text) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
    return nlohmann::json::parse(
        nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

} // namespace

std::string as_junit(const std::string &suite, std::span<const TestCase> cases, double seconds) {
    using enum TestCase::Result;
    const auto set = [](pugi::xml_node node, const char *name, const std::string &value) {
        node.append_attribute(name) = fit_for_xml(value).c_str();
    };
    pugi::xml_document document;
    pugi::xml_node all = document.append_child("testsuites").append_child("testsuite");
    set(all, "name", suite);
    all.append_attribute("tests") = cases.size();
    for (const auto &[name, result] :
         {std::pair("failures", failure), {"errors", error}, {"skipped", skipped}}) {
        all.append_attribute(name) = std::ranges::count(cases, result, &TestCase::result);
    }
    set(all, "time", std::to_string(seconds));
    for (const TestCase &one : cases) {
        pugi::xml_node test = all.append_child("testcase");
        set(test, "classname", one.group);
        set(test, "name", one.name);
        if (!one.place.file.empty()) {
            set(test, "file", one.place.file);
            test.append_attribute("line") = one.place.line;
        }
        if (one.seconds) {
            set(test, "time", std::to_string(*one.seconds));
        }
        if (one.result != passed) {
            const pugi::xml_node problem = test.append_child(
                one.result == failure ? "failure"
                : one.result == error ? "error"
                                      : "skipped");
            set(problem, "message", one.message);
            problem.text() = fit_for_xml(one.detail).c_str();
        }
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

std::vector<TestCase> test_cases_of(
    std::span<const Finding> findings, std::span<const Subject> subjects, const std::filesystem::path &root) {
    const auto from_the_root = [&](const SourceLine &place) {
        return SourceLine{path_from(root, place.file), place.line};
    };
    std::vector<TestCase> cases;
    for (const Finding &finding : findings) {
        const bool is_new = finding.state == Finding::State::is_new;
        cases.push_back(
            {finding.pipeline.empty() ? "bounds" : finding.pipeline,
             std::string(finding.kind->name) + " " + without_numbering(finding.func) + " " +
                 finding.fingerprint,
             from_the_root(finding.place),
             is_new ? result_of(finding.is_refuted, true) : TestCase::Result::skipped,
             is_new ? finding.summary
             : finding.state == Finding::State::suppressed
                 ? "suppressed: " + finding.reason_to_suppress
                 : "in the baseline",
             describe(finding)});
    }
    for (const Subject &subject : subjects) {
        if (std::ranges::count(findings, subject.key, &Finding::pipeline_key) == 0) {
            cases.push_back(
                {.group = subject.title,
                 .name = "no finding",
                 .place = from_the_root(subject.place),
                 .seconds = subject.seconds});
        }
    }
    return cases;
}

} // namespace boundsmith::findings
