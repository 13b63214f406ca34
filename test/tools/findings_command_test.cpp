// Where `check`, `bisect`, the sanitizer and the engine say a fault is, and the files that tools read.
#include "test/tools/project_test.h"

#include <pugixml.hpp>

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Findings : public ProjectTest {
protected:
    int line_of_the_first(const std::string &kind) const {
        const json first = findings_with(1).at(0);
        EXPECT_EQ(first.at("kind"), kind);
        EXPECT_EQ(first.at("file"), (folder / script).string());
        return first.at("line");
    }

    pugi::xml_node junit_suite() {
        EXPECT_TRUE(junit_.load_file("junit.xml"));
        return junit_.child("testsuites").child("testsuite");
    }

private:
    pugi::xml_document junit_;
};

TEST_F(Findings, SayWhereAndWhatThenAFixThenTheDetail) {
    save(false_promise);
    const Finished finished = run(checking());
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err,
                testing::ContainsRegex("blur.py:4: error: [^\n]*\n *4 \\| out\\[x\\] = a\\[[^\n]*\n  Fix: "));
}

TEST_F(Findings, ARaceIsAtItsDirective) {
    save("image = hl.ImageParam(hl.UInt(8), 1, 'image'); r = hl.RDom([(0, 100)])\n"
         "out[x] = 0\n"
         "out[image[r.x]] += 1\n"
         "out.update().allow_race_conditions()\n"
         "out.update().parallel(r.x)\n");
    EXPECT_EQ(line_of_the_first("race"), 7);
}

TEST_F(Findings, AnIndexInAnInlinedFuncIsAtThatFunc) {
    save("a[x] = x\n"
         "b[x] = a[hl.unsafe_promise_clamped(x, 0, 9)]\n"
         "out[x] = b[x] + 1\n"
         "a.compute_root()\n");
    EXPECT_EQ(findings_with(1).at(0).at("line"), 4);
}

// The threads end one by one, and share the process that runs witnesses.
TEST_F(Findings, PipelinesThatAreProvedSideBySideAreEachRefuted) {
    save(false_promise + "for name in 'pqr': out.compile_to_module([], name)");
    std::set<std::string> refuted;
    for (const json &finding : findings_with(1, {"--jobs", "4"})) {
        EXPECT_EQ(finding.at("verdict"), "refuted");
        refuted.insert(finding.at("pipeline").get<std::string>());
    }
    EXPECT_EQ(refuted.size(), 4);
}

TEST_F(Findings, EveryCommandGivesTheLine) {
    const std::string lookup = BOUNDSMITH_TESTS "/../examples/lookup.py";
    for (std::vector<std::string> words :
         {std::vector<std::string>{"check"}, {"bisect"}, {"run", "--sanitize", "--engine", "stock"}}) {
        words.insert(words.end(), {"--", BOUNDSMITH_PYTHON, lookup});
        const Finished finished = run(words);
        EXPECT_THAT(finished.err + finished.out,
                    testing::AllOf(HasSubstr("lookup.py:10"), HasSubstr("10 | out[x] = table[")))
            << words.front();
    }
}

TEST_F(Findings, ARefusalByTheEngineGivesTheLine) {
    save("image, at = hl.ImageParam(hl.Int(32), 1, 'image'), hl.ImageParam(hl.UInt(32), 1, 'at')\n"
         "out[x] = image[hl.min(hl.i32(at[x]), 256)]\n");
    EXPECT_THAT(run({"run", "--", BOUNDSMITH_PYTHON, script}).err,
                testing::AllOf(HasSubstr("blur.py:4"), HasSubstr("4 | out[x] = image[")));
}

TEST_F(Findings, WithNoSourceTheyGiveNamesAndSayHowToGetMore) {
    save(false_promise);
    const Finished finished = run({"check", "--pipeline", "--", BOUNDSMITH_PYTHON, "-c", read_file(script)});
    EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("pipeline: error: "), HasSubstr("build C++ with -g")));
}

TEST_F(Findings, QuotesAndMarkupStayTextInJunitAndSarif) {
    script = "a \"b\" <c>&'d' 100%.py";
    save(false_promise.substr(0, false_promise.find("\na.")) + "  # ]]><i>\x01{0}\na.compute_root()\n");
    const json finding = findings_with(1, {"--junit", "junit.xml", "--sarif", "out.sarif"}).at(0);

    const pugi::xml_node test = junit_suite().child("testcase");
    EXPECT_EQ(test.attribute("file").value(), script);
    EXPECT_EQ(test.attribute("line").as_int(), 4);
    EXPECT_THAT(test.child("failure").text().get(), HasSubstr("# ]]><i> {0}"));

    const json sarif = json::parse(read_file("out.sarif"));
    EXPECT_EQ(sarif.at("version"), "2.1.0");
    const json result = sarif.at("runs").at(0).at("results").at(0);
    const json place = result.at("locations").at(0).at("physicalLocation");
    EXPECT_EQ(place.at("artifactLocation").at("uri"), "a%20%22b%22%20%3Cc%3E%26%27d%27%20100%25.py");
    EXPECT_EQ(place.at("region").at("startLine"), 4);
    EXPECT_EQ(result.at("partialFingerprints").at("boundsmith/v1"), finding.at("fingerprint"));
}

TEST_F(Findings, AuditAndFuzzWriteJunit) {
    EXPECT_EQ(run({"audit", "widening_shift_left", "--type", "int16", "--junit", "junit.xml"}).status, 1);
    EXPECT_EQ(junit_suite().attribute("failures").as_int(), 1);
    EXPECT_EQ(
        run({"fuzz", "--only", "expressions", "--cases", "16", "--out", "night", "--junit", "junit.xml"})
            .status,
        0);
    EXPECT_GT(junit_suite().attribute("tests").as_int(), 0);
    EXPECT_EQ(junit_suite().attribute("failures").as_int(), 0);
}

TEST_F(Findings, AFileThatCannotBeWrittenIsRefusedBeforeTheWork) {
    expect_bad_input(checking({"--sarif", "no folder/out.sarif"}), "--sarif");
}

} // namespace
} // namespace boundsmith
