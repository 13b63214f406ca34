// `check` and `bisect`, on Python scripts of which they know nothing.
#include "test/tools/program.h"
#include "verifier/support/files.h"

#include <cmath>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

// lookup() reads a table that is computed only where the bounds say. expect() fails on a wrong value.
const std::string preamble = R"(
import sys, halide as hl
x = hl.Var("x")
def stage(name, value):
    func = hl.Func(name)
    func[x] = value
    return func.compute_root().store_in(hl.MemoryType.Heap)
def lookup(name, index):
    return stage(name, x)[index]
def expect(value, right):
    out = hl.Func("out")
    out[x] = value
    got = out.realize([len(right)], hl.Target("host-no_asserts-no_bounds_query"))
    if [got[i] for i in range(len(right))] != right:
        sys.exit("wrong pixels")
shifted, shifts = (x - 8) << (x % 4), [(i - 8) << i % 4 for i in range(16)]
modulo, moduli = hl.i32(hl.f32(x) % -3.0), [-(-i % 3) for i in range(16)]
)";

class CheckCommand : public ProgramTest {
protected:
    std::vector<std::string> on(std::vector<std::string> words, const std::string &script) const {
        if (words.front() == "bisect") {
            words.insert(words.end(), {"--out", folder / "out"});
        }
        words.insert(words.end(), {"--", BOUNDSMITH_PYTHON, "-c", preamble + script});
        return words;
    }

    static std::vector<std::string> each(const json &list, const char *field) {
        std::vector<std::string> values;
        for (const json &entry : list) {
            if (const std::string value = entry.value(field, "");
                std::count(values.begin(), values.end(), value) == 0) {
                values.push_back(value);
            }
        }
        return values;
    }

    // Its output is the input region that a bounds query asks for.
    const std::string asking = R"(
image = hl.ImageParam(hl.Int(32), 1, "image")
out = hl.Func("out")
out[x] = image[index + 0]
out.compile_jit()
out.infer_input_bounds([10])
print(image.get().dim(0).min(), image.get().dim(0).max())
)";
};

TEST_F(CheckCommand, QueriesThatDifferOnlyInAParamsRangeAreDecidedApart) {
    const json result =
        run_json(on({"check"}, R"(
p = hl.Param(hl.Int(32), "p")
out = stage("out", lookup("table", (x % 16 + p) << (x % 3)))
for least in (0, -8):
    p.set_range(least, 8)
    hl.Pipeline(out).compile_to_module([p], "pipeline")
)"),
                 1);
    EXPECT_THAT(each(result["refuted"], "operator"), ElementsAre("shift_left"));
}

TEST_F(CheckCommand, AWrongBoundThatReachesNoIndexIsListedAndDoesNotFail) {
    const json result = run_json(
        on({"check"},
           "v = (x % 16 - 8) << (x % 3); stage('out', v * v + v).compile_to_module([], 'pipeline')"),
        0);
    EXPECT_THAT(each(result["refuted"], "pass"), testing::Contains("bound_small_allocations"));
    for (const json &bound : result["refuted"]) {
        EXPECT_EQ(bound["can_harm"], false);
    }
}

TEST_F(CheckCommand, CheckConfirmsASoundProgramAndLeavesItsOutputAlone) {
    const Finished finished = run(on({"check"}, "index = hl.select(x < 3, 3, x > 5, 5, x)" + asking));
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, "0 5\n");
    EXPECT_THAT(
        finished.err,
        testing::ContainsRegex("of which [1-9][0-9]* (is|are) looser than ours; 0 refuted; 0 undecided"));
}

TEST_F(CheckCommand, CheckRefutesWithAWitnessAndSaysWhatWouldChange) {
    const json result =
        run_json(on({"check"}, R"(
u = hl.ImageParam(hl.UInt(32), 1, "u")
offset = hl.ImageParam(hl.Int(32), 1, "offset")
stage("out", lookup("a", shifted) + lookup("b", hl.min(hl.i32(hl.max(hl.u32(u[x]), hl.u32(5))), 256)) + lookup("c", x + offset[0])).compile_jit()
)"),
                 1);
    EXPECT_THAT(each(result["refuted"], "operator"), testing::UnorderedElementsAre("shift_left", "cast"));
    EXPECT_THAT(each(result["refuted"], "func"), testing::UnorderedElementsAre("a", "b"));
    EXPECT_EQ(result["refuted"][0]["counterexample"]["executed"], true);
    EXPECT_THAT(each(result["refused"], "func"), ElementsAre("b"));
    EXPECT_THAT(each(result["enlarged"], "func"), ElementsAre("a"));
    EXPECT_THAT(each(result["lifted"], "read"), ElementsAre("offset(0)"));
}

TEST_F(CheckCommand, CheckSaysWhenAWitnessNeedsGreatSizes) {
    const json result =
        run_json(on({"check"}, R"(stage("out", lookup("a", x * (65536 - x) // 1048576)).compile_jit())"), 1);
    EXPECT_EQ(result["refuted"][0]["operator"], "mul");
    EXPECT_FALSE(result["refuted"][0]["unusual"].empty());
}

TEST_F(CheckCommand, CheckValidatesOurOwnAnswers) {
    const json result =
        run_json(on({"check", "--engine", "verified"}, R"(expect(lookup("a", shifted), shifts))"), 0);
    EXPECT_GT(result["summary"]["confirmed"], 10);
    const json assuming =
        run_json(on({"check", "--engine", "verified", "--casts", "assume-fit"}, R"(
stage("out", lookup("b", hl.min(hl.i32(hl.ImageParam(hl.UInt(32), 1, "u")[x]), 256))).compile_jit()
)"),
                 1);
    EXPECT_THAT(each(assuming["refuted"], "func"), ElementsAre("b"));
}

TEST_F(CheckCommand, CheckFollowsChildrenAndThreads) {
    const json result =
        run_json(on({"check"}, R"(
import os, threading
if os.fork() == 0:
    stage("child", lookup("a", shifted)).compile_jit()
    os._exit(0)
os.wait()
threading.Thread(target=lambda: stage("thread", lookup("b", modulo)).compile_jit()).start()
)"),
                 1);
    EXPECT_THAT(each(result["refuted"], "operator"), ElementsAre("shift_left", "mod"));
}

TEST_F(CheckCommand, BisectFindsAFaultBuriedInFiftyStages) {
    const json result =
        run_json(on({"bisect"}, R"(
value = x
for i in range(50):
    value = stage(f"s{i}", value + (lookup("table", shifted) if i == 31 else 1))[x]
expect(value, [i + 49 + shifts[i] for i in range(16)])
)"),
                 1);
    ASSERT_EQ(result["culprits"].size(), 1U);
    const json &culprit = result["culprits"][0];
    EXPECT_EQ(culprit["kind"], "unsound");
    EXPECT_EQ(culprit["operator"], "shift_left");
    EXPECT_EQ(culprit["pass"], "bounds_inference");
    EXPECT_EQ(culprit["func"], "table");
    EXPECT_LE(result["runs"].get<double>(), 2 * std::log2(result["queries"].get<double>()) + 6);
    EXPECT_THAT(run_program({"cvc5", culprit["smtlib"]}).out, testing::StartsWith("sat"));
    EXPECT_THAT(read_file(culprit["program"].get<std::string>()), HasSubstr("bounds_of_expr_in_scope"));
}

TEST_F(CheckCommand, BisectFindsTwoFaultsAtOnce) {
    const json result =
        run_json(on({"bisect"}, R"(
expect(stage("first", lookup("a", shifted))[x] + lookup("b", modulo), [a + b for a, b in zip(shifts, moduli)])
)"),
                 1);
    EXPECT_THAT(each(result["culprits"], "operator"), testing::UnorderedElementsAre("shift_left", "mod"));
}

TEST_F(CheckCommand, BisectNamesTheClampPass) {
    const json result =
        run_json(on({"bisect"}, R"(
middle = stage("middle", lookup("table", hl.max(stage("index", hl.min(x, 100))[x], 0)))
middle.vectorize(x, 16, hl.TailStrategy.RoundUp)
expect(middle[x], [0, 1, 2])
)"),
                 1);
    EXPECT_THAT(each(result["culprits"], "kind"), ElementsAre("clamp pass"));
}

const std::string falling_window = R"(
window = hl.Func("window")
window[x] = x
out = hl.Func("out")
out[x] = window[x * 5 / -4] + window[x * 5 / -4 + 1]
window.store_root().compute_at(out, x)
got = out.realize([16])
sys.exit([got[i] for i in range(16)] != [1 - 2 * (5 * i // 4) for i in range(16)])
)";

TEST_F(CheckCommand, AWrongSlopeIsRefutedAndBlamed) {
    const json checked = run_json(on({"check"}, falling_window), 1);
    EXPECT_THAT(each(checked["refuted"], "operator"), testing::Contains("is_monotonic"));
    EXPECT_EQ(checked["refuted"][0]["counterexample"]["executed"], true);
    const json result = run_json(on({"bisect"}, falling_window), 1);
    EXPECT_THAT(each(result["culprits"], "pass"), testing::Contains("sliding_window"));
    EXPECT_THAT(each(result["culprits"], "operator"), testing::Contains("is_monotonic"));
}

TEST_F(CheckCommand, BisectNamesAPassThatMisusesRightAnswers) {
    const json result =
        run_json(on({"bisect"}, R"(
r = hl.RDom([(3, 2)])
out = hl.Func("out")
out[r.x] += r.x
sys.exit(out.realize([7])[6])
)"),
                 1);
    EXPECT_THAT(each(result["culprits"], "kind"), ElementsAre("pass"));
    EXPECT_THAT(each(result["culprits"], "pass"), ElementsAre("schedule_functions"));
}

TEST_F(CheckCommand, BisectTellsALooserBoundFromAnUnsoundOne) {
    const json refused = run_json(on({"bisect"}, "index = stage('f', 2 * x + 1)[x]" + asking), 1);
    EXPECT_THAT(each(refused["culprits"], "kind"), ElementsAre("looser"));
    const json reverse = run_json(
        on({"bisect", "--fails-if", "^3 5$"}, "index = hl.select(x < 3, 3, x > 5, 5, x)" + asking), 1);
    EXPECT_EQ(reverse["stock"], "passes");
    EXPECT_THAT(each(reverse["culprits"], "kind"), ElementsAre("shaped differently"));
}

TEST_F(CheckCommand, BisectBlamesNothingUnlessTheEnginesDiffer) {
    EXPECT_EQ(run_json(on({"bisect"}, "expect(x, [0])"), 0)["result"], "passes with both");
    EXPECT_EQ(run_json(on({"bisect"}, "expect(x, [1])"), 3)["result"], "fails with both");
    environment = {"MARK=" + (folder / "mark").string()};
    const json flaky =
        run_json(on({"bisect"}, R"(
import os
expect(x, [0])
if not os.path.isdir(os.environ["MARK"]):
    os.mkdir(os.environ["MARK"])
    sys.exit("only the first run fails")
)"),
                 3);
    EXPECT_EQ(flaky["result"], "flaky");
    EXPECT_TRUE(flaky["culprits"].empty());
}

TEST_F(CheckCommand, CommandsThatCannotBeJudgedGetAClearMessage) {
    for (const std::string command : {"check", "bisect"}) {
        expect_bad_input({command, "--", "no such program"}, "cannot run no such program");
        expect_bad_input({command, "--", "true"}, "no bounds query came");
        expect_bad_input({command, "--timeout", "1", "--", "sleep", "100"}, "ran past the time limit of 1 s");
    }
    expect_bad_input({"bisect", "--fails-if", "(", "--", "true"}, "--fails-if");
    expect_bad_input({"bisect", "python", "test.py"}, "or a command after --");
}

TEST_F(CheckCommand, AFindingIsTriedOnEachHalideAsGitBisectWants) {
    const std::string own = fs::path(BOUNDSMITH_HALIDE).parent_path().parent_path();
    const std::string good = folder / "good.cpp";
    const std::string bad = folder / "bad.cpp";
    write_file(good, "int main() {}");
    write_file(bad, "int main() { return 1; }");
    EXPECT_EQ(run({"bisect", good, "--halide", own}).status, 0);
    EXPECT_EQ(run({"bisect", good, "--halide", folder}).status, 125);
    const json result = run_json({"bisect", bad, "--halide", folder, own}, 1);
    EXPECT_THAT(each(result["versions"], "verdict"), ElementsAre("skipped", "bad"));
    EXPECT_EQ(result["first_bad"], own);
}

} // namespace
} // namespace boundsmith
