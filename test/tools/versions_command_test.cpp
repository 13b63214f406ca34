// Commands that are about another Halide than the one that the program was built for.
#include "src/ir/halide_version.h"
#include "test/tools/program.h"
#include "verifier/support/installed_halide.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class OtherHalides : public ProgramTest {
protected:
    static std::vector<std::string> each(const json &entries, const std::vector<std::string> &keys) {
        std::vector<std::string> found;
        for (const json &entry : entries) {
            std::string &words = found.emplace_back();
            for (const std::string &key : keys) {
                words += (words.empty() ? "" : " ") + entry.at(key).get<std::string>();
            }
        }
        return found;
    }

    json tried_on_both(std::vector<std::string> command, int status,
                       const std::vector<std::string> &options = {}) const {
        command.insert(command.begin(), {"--halide", wheel_19, wheel_21, "--"});
        command.insert(command.begin(), options.begin(), options.end());
        command.insert(command.begin(), "bisect");
        return run_json(command, status).at("versions");
    }

    static inline const std::string wheel_19 = BOUNDSMITH_HALIDE_19;
    static inline const std::string wheel_21 = BOUNDSMITH_HALIDE_21;
    static inline const std::string not_own = halide_version() == "19.0.0" ? wheel_21 : wheel_19;
    // It says which Halide it has, and fails with 21.
    static inline const std::string failing_on_21 = R"(
import halide as hl
print(hl.__file__)
raise SystemExit('MAJOR 21' in open(hl.install_dir() + '/include/HalideRuntime.h').read()))";
};

TEST_F(OtherHalides, AnAuditAgainstAnEarlierOneFailsOnARegression) {
    const json result = run_json({"audit", "saturating_sub", "--halide", wheel_21, "--against", wheel_19}, 1);
    EXPECT_THAT(each(result.at("changes"), {"type", "change"}),
                testing::UnorderedElementsAre(
                    "uint8 unsound", "uint16 unsound", "uint32 unsound", "int64 looser", "uint64 looser"));
    for (const json &change : result.at("changes")) {
        EXPECT_EQ(change.at("regression"), change.at("change") == "unsound");
        EXPECT_EQ(change.at("witness").at("executed"), change.at("regression"));
    }
}

TEST_F(OtherHalides, AnAuditPassesWhatIsMendedOrTighterOrNotThere) {
    const Finished finished = run({"audit", "s[at]*_sub", "--halide", wheel_19, "--against", wheel_21});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.out, HasSubstr("saturating_sub was mended at uint8, uint16, uint32. Before:"));
    EXPECT_THAT(finished.out, HasSubstr("saturating_sub got tighter at int64, uint64"));
    EXPECT_THAT(finished.out, HasSubstr("no regression"));
    EXPECT_EQ(finished.out.find("Only one of the two has:\n    strict_sub") != std::string::npos,
              halide_has_intrinsic("strict_sub"));
}

// So every kind of node that a probe or an answer has gets across unchanged.
TEST_F(OtherHalides, AHalideAnswersAlikeFromAnotherProcess) {
    for (const char *type : {"int32", "float32"}) {
        const json result =
            run_json({"audit", "--type", type, "--against", InstalledHalide::own().folder()}, 0);
        EXPECT_GT(result.at("compared"), 20);
        EXPECT_EQ(result.at("differing"), 0);
    }
}

TEST_F(OtherHalides, BisectRunsAnyCommandOnEach) {
    EXPECT_THAT(each(tried_on_both({BOUNDSMITH_PYTHON, "-c", failing_on_21}, 1), {"verdict", "detail"}),
                ElementsAre("good " + std::filesystem::canonical(wheel_19).string() + "/__init__.py",
                            "bad " + std::filesystem::canonical(wheel_21).string() + "/__init__.py"));
    EXPECT_THAT(
        each(tried_on_both(
                 {"sh", "-c", "grep 'define HALIDE_VERSION_MAJOR' \"$Halide_ROOT/include/Halide.h\""}, 1,
                 {"--fails-if", "19$"}),
             {"verdict"}),
        ElementsAre("bad", "good"));
}

TEST_F(OtherHalides, AnAuditCanBeWhatIsBisected) {
    EXPECT_THAT(
        each(tried_on_both({program, "audit", "saturating_sub", "--type", "uint8"}, 1),
             {"verdict", "detail"}),
        ElementsAre(testing::StartsWith("good Halide 19.0.0: 0 operators refuted"),
                    testing::StartsWith("bad Halide 21.0.0: 1 operator refuted")));
}

TEST_F(OtherHalides, BisectSkipsACommandThatAsksForItOrLoadsAnotherHalide) {
    EXPECT_THAT(
        each(tried_on_both({"sh", "-c", "exit 125"}, 125), {"verdict"}), ElementsAre("skipped", "skipped"));
    const json versions = tried_on_both(
        {BOUNDSMITH_PYTHON, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])",
         wheel_19 + "/lib64/libHalide.so"},
        0);
    EXPECT_THAT(
        each(versions, {"verdict", "detail"}),
        ElementsAre(testing::StartsWith("good"), testing::StartsWith("skipped it loaded another Halide")));
}

TEST_F(OtherHalides, OneWithNoBuildIsRefusedWithTheCommandThatMakesOne) {
    expect_bad_input({"run", "--halide", not_own, "--", "true"}, "Run: boundsmith setup --halide " + not_own);
    expect_bad_input(
        {"run", "--", BOUNDSMITH_PYTHON, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])",
         not_own + "/lib64/libHalide.so"},
        "Run `boundsmith setup --halide " + std::filesystem::canonical(not_own).string() + "`");
    expect_bad_input({"setup", "--halide", folder}, "has no include/Halide.h");
    expect_bad_input({"audit", "--against", folder}, "has no include/Halide.h");
}

TEST_F(OtherHalides, OneThatHasABuildNeedsNoOther) {
    const std::string own = InstalledHalide::own().folder();
    EXPECT_THAT(run({"setup", "--halide", own}).out, HasSubstr("Ready for Halide " + halide_version()));
    EXPECT_FALSE(std::filesystem::exists(folder / "cache/builds"));
    EXPECT_EQ(run({"run", "--halide", own, "--", "sh", "-c", "echo $Halide_ROOT"}).out, own + "\n");
}

} // namespace
} // namespace boundsmith
