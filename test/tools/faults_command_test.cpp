// Each reproducer in docs/halide-faults.md and docs/open-faults.md still shows its fault.
#include "src/ir/halide_version.h"
#include "test/tools/program.h"
#include "verifier/support/files.h"

#include <regex>

namespace boundsmith {
namespace {

class HalideFaults : public ProgramTest {
protected:
    // What the first group matches, in the part of either page that has this heading.
    static std::vector<std::string> listed(const std::string &heading, const char *pattern) {
        const std::string page = read_file(docs + "halide-faults.md") + read_file(docs + "open-faults.md");
        const size_t start = page.find("\n## " + heading);
        // A row may end with the versions that have its fault.
        const std::string own = halide_version() < "22" ? halide_version().substr(0, 2) : "main";
        const std::string part = std::regex_replace(
            page.substr(start, page.find("\n#", start + 1) - start),
            std::regex(R"(\n\|.*\| (?!.*)" + own + R"()(19|21|main)(, 21)?(, main)? \|(?=\n))"), "");
        const std::regex wanted(pattern);
        std::vector<std::string> found(std::sregex_token_iterator(part.begin(), part.end(), wanted, 1), {});
        EXPECT_GE(found.size(), 3);
        return found;
    }

    int replayed(const std::string &file, const std::string &engine) const {
        return run({"replay", docs + file, "--engine", engine}).status;
    }

    static inline const std::string docs = BOUNDSMITH_TESTS "/../docs/";
    static inline const std::string schedules = BOUNDSMITH_TESTS "/cases/halide/schedules.py";
    static constexpr const char *case_file = R"(\| \[\w+\]\((\.\./test/cases/\w+/\w+\.json)\))";
};

TEST_F(HalideFaults, EachRuleIsRefutedForStockAndHoldsForUs) {
    for (const std::string &arguments : listed("Bounds rules", R"(\n\| `([^`]+)`)")) {
        const Finished finished =
            run_program({"sh", "-c", "\"$0\" bounds --json --no-cache " + arguments, program});
        const nlohmann::json result = nlohmann::json::parse(finished.out);
        EXPECT_EQ(result["stock"]["verdict"], "refuted") << arguments;
        EXPECT_EQ(result["ours"]["verdict"], "holds") << arguments;
    }
}

TEST_F(HalideFaults, WhatTheEngineMendsFailsOnlyWithStock) {
    for (const std::string &file : listed("Pipelines", case_file)) {
        EXPECT_EQ(replayed(file, "stock"), 1) << file;
        EXPECT_EQ(replayed(file, "verified"), 0) << file;
    }
}

TEST_F(HalideFaults, EachScheduleFailsUnlessItIsAvoidedOrHasTheEngine) {
    for (const std::string &name : listed("Schedules", R"(\n\| `(\w+)`)")) {
        const Finished failing = run_program({BOUNDSMITH_PYTHON, schedules, name});
        EXPECT_EQ(failing.status, 1) << name;
        EXPECT_THAT(failing.out, testing::HasSubstr("got: ")) << failing.err;
        EXPECT_EQ(run_program({BOUNDSMITH_PYTHON, schedules, name, "avoid"}).status, 0) << name;
        EXPECT_EQ(run({"run", "--", BOUNDSMITH_PYTHON, schedules, name}).status, 0) << name;
    }
}

TEST_F(HalideFaults, EachOtherAnalysisIsRefuted) {
    for (const std::string &row : listed("Other analyses", R"(\n\| `([\w.]+)`)")) {
        EXPECT_EQ(run({"audit", row}).status, 1) << row;
    }
}

TEST_F(HalideFaults, EachRewriteFailsAloneAndIsLaidToHalide) {
    for (const std::string &name : listed("Rewrites", R"(\n\| `(\w+)`)")) {
        const Finished failing =
            run_program({BOUNDSMITH_PYTHON, BOUNDSMITH_TESTS "/cases/halide/rewrites.py", name});
        EXPECT_EQ(failing.status, 1) << name;
        EXPECT_THAT(failing.out + failing.err, testing::HasSubstr("got: ")) << failing.err;
    }
    for (const std::string &file : listed("Rewrites", case_file)) {
        const nlohmann::json result = run_json({"replay", docs + file, "--engine", "verified"}, 1);
        EXPECT_THAT(result["results"][0]["cause"], testing::StartsWith("halide/")) << file;
    }
}

} // namespace
} // namespace boundsmith
