// JUnit's XML, as CI servers read it.
#pragma once

#include "tools/findings/finding.h"

namespace boundsmith::findings {

struct TestCase {
    // What is undecided is an error, since it must not look like a pass or a skip.
    enum class Result : uint8_t { passed, failure, error, skipped };

    std::string group;
    std::string name;
    SourceLine place{};
    Result result = Result::passed;
    std::string message{};
    std::string detail{};
    std::optional<double> seconds{};
};

inline TestCase::Result result_of(bool is_refuted, bool is_undecided) {
    return is_refuted     ? TestCase::Result::failure
           : is_undecided ? TestCase::Result::error
                          : TestCase::Result::passed;
}

std::string as_junit(const std::string &suite, std::span<const TestCase> cases, double seconds);

// One for each finding, and one that passes for each subject that has none.
std::vector<TestCase> test_cases_of(
    std::span<const Finding> findings, std::span<const Subject> subjects, const std::filesystem::path &root);

} // namespace boundsmith::findings
