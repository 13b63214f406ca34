// `boundsmith run`, on Python programs, shell scripts, and Halides that it must refuse.
#include "src/ir/halide_version.h"
#include "test/tools/program.h"

#include <csignal>

namespace boundsmith {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class RunCommand : public ProgramTest {
protected:
    // Prints the part of `image` that `out` needs, or the error. The script defines `index`.
    Finished python(std::vector<std::string> options, const std::string &script) const {
        options.insert(options.begin(), "run");
        options.insert(options.end(), {"--", BOUNDSMITH_PYTHON, "-c", R"(
import halide as hl
x = hl.Var("x")
image = hl.ImageParam(hl.Int(32), 1, "image")
f = hl.Func("f")
)" + script + R"(
out = hl.Func("out")
out[x] = image[index + 0]
try:
    out.compile_jit()
    out.infer_input_bounds([10])
    print(image.get().dim(0).min(), image.get().dim(0).max())
except hl.HalideError as error:
    print(error)
)"});
        return run(options);
    }

    Finished shell(const std::string &script) const { return run({"run", "--", "sh", "-c", script}); }

    const std::string odd = "f[x] = 2 * x + 1\nf.compute_root()\nindex = f[x]\n";
    const std::filesystem::path build = std::filesystem::path(BOUNDSMITH_PROGRAM).parent_path();
};

TEST_F(RunCommand, PutsTheEngineInFrontOfPythonAndCountsItsAnswers) {
    const Finished ours = python({"--stats"}, odd);
    EXPECT_EQ(ours.out, "1 19\n");
    EXPECT_THAT(
        ours.err, ContainsRegex("^boundsmith: the engine answered [1-9][0-9]+ queries in [0-9.]+ s\n$"));
    EXPECT_EQ(python({}, odd).err, "");

    const Finished stock = python({"--stats", "--engine", "stock"}, odd);
    EXPECT_THAT(stock.out, HasSubstr("unbounded"));
    EXPECT_THAT(stock.err, HasSubstr("stock Halide answered"));
}

TEST_F(RunCommand, CastsWrapUnlessTheyAreAssumedToFit) {
    const std::string script = "u = hl.ImageParam(hl.UInt(32), 1)\nindex = hl.min(hl.i32(u[x]), 256)";
    EXPECT_THAT(
        python({}, script).out, testing::AllOf(HasSubstr("unbounded"), HasSubstr("--casts assume-fit")));
    EXPECT_EQ(python({"--casts", "assume-fit"}, script).out, "0 256\n");
    EXPECT_EQ(python({"--casts", "assume-fit"}, "index = hl.i32(hl.i64(x) * 3 / 2)").out, "0 13\n");
}

TEST_F(RunCommand, ValueBoundsHaveADefaultABudgetAndADirective) {
    const std::string transparent = odd + "f.add_trace_tag('boundsmith.value_bounds=transparent')";
    EXPECT_THAT(python({"--value-bounds", "opaque"}, odd).out, HasSubstr("f is opaque"));
    EXPECT_THAT(python({"--value-budget", "4"}, odd).out, HasSubstr("budget of 4 nodes"));
    EXPECT_EQ(python({"--value-bounds", "opaque", "--value-budget", "4"}, transparent).out, "1 19\n");
}

TEST_F(RunCommand, TheEnvironmentSetsWhatTheFlagsDo) {
    environment = {"BOUNDSMITH_VALUE_BOUNDS=opaque", "BOUNDSMITH_EXPLAIN=1"};
    EXPECT_THAT(python({}, odd).err, HasSubstr("f is opaque"));
    environment = {"BOUNDSMITH_CASTS=fit"};
    EXPECT_THAT(python({}, odd).out, HasSubstr("BOUNDSMITH_CASTS is 'fit', but must be wrap or assume-fit"));
}

TEST_F(RunCommand, PassesOnArgumentsStreamsAndTheExitStatus) {
    const Finished finished = run_program(
        {program, "run", "--", "sh", "-c", "cat; echo \"$1\" >&2; exit 7", "sh", "--stats $HOME"}, "typed");
    EXPECT_EQ(finished.status, 7);
    EXPECT_EQ(finished.out, "typed");
    EXPECT_EQ(finished.err, "--stats $HOME\n");
}

TEST_F(RunCommand, PassesOnSignalsBothWays) {
    EXPECT_EQ(shell("kill -SEGV $$").status, 128 + SIGSEGV);
    EXPECT_EQ(shell("trap 'exit 9' TERM; kill $PPID; for i in $(seq 100); do sleep 0.1; done").status, 9);
}

TEST_F(RunCommand, SaysSoWhenNothingAskedForBounds) {
    const Finished finished = shell("true");
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.err, HasSubstr("no bounds query came"));
}

TEST_F(RunCommand, WorksFromAFolderWithASpaceInItsName) {
    for (const char *file : {"boundsmith", "libboundsmith.so", "libboundsmith_engine.so"}) {
        std::filesystem::copy(build / file, folder);
    }
    program = folder / "boundsmith";
    EXPECT_EQ(python({}, odd).out, "1 19\n");
}

TEST_F(RunCommand, ABuildThatIsUpToDatePasses) {
    const Finished finished = run({"run", "--", BOUNDSMITH_CMAKE, "-E", "true"});
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.err, HasSubstr("no bounds query came"));
}

TEST_F(RunCommand, AnAddressSanitizerBuildRuns) {
    const std::string built = folder / "built";
    ASSERT_EQ(
        run_program({"c++", "-fsanitize=address", "-xc++", "-", "-o", built}, "int main() {}").status, 0);
    environment = {"ASAN_OPTIONS=detect_leaks=0"};
    EXPECT_EQ(run({"run", "--", built}).status, 0);
}

TEST_F(RunCommand, StockNeverAnswersInSilence) {
    const std::string lookup = BOUNDSMITH_TESTS "/../examples/lookup.py";
    const std::string deeply_bound =
        "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND)\n"
        "import halide as hl; f, x = hl.Func(), hl.Var(); f[x] = x; f.realize([4])";
    const Finished hidden = run({"run", "--", BOUNDSMITH_PYTHON, "-c", deeply_bound});
    EXPECT_NE(hidden.status, 0);
    EXPECT_THAT(hidden.err, HasSubstr("RTLD_DEEPBIND"));
    EXPECT_THAT(run({"run", "--", "env", "BOUNDSMITH_ENGINE=stock", BOUNDSMITH_PYTHON, lookup}).err,
                HasSubstr("BOUNDSMITH_ENGINE=stock is set"));
}

TEST_F(RunCommand, KnowsAHalideWithAVersionInItsName) {
    for (const std::string name : {"libHalide19.so.19.0.0", "libHalide.so.19"}) {
        std::filesystem::copy(build / "test/older/libHalide.so", folder / name);
        expect_bad_input(
            {"run", "--", BOUNDSMITH_PYTHON, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])",
             folder / name},
            "is Halide 18.0.0");
    }
}

TEST_F(RunCommand, RefusesBadInput) {
    expect_bad_input({"run"}, "CMD is required");
    expect_bad_input({"run", "--", "no such program"}, "cannot run no such program");
    expect_bad_input({"run", "--casts", "fit", "--", "true"}, "--casts");
    expect_bad_input({"run", "--value-budget", "-1", "--", "true"}, "--value-budget");
}

TEST_F(RunCommand, RefusesAHalideThatItCannotStandInFrontOf) {
    const auto expect_refused = [&](const std::string &mock, const std::string &reason) {
        const std::string library = build / "test" / mock / "libHalide.so";
        const std::string load = "import ctypes, sys; ctypes.CDLL(sys.argv[1])";
        expect_bad_input(
            {"run", "--", "sh", "-c",
             R"(cd "${0%/*}" && LD_PRELOAD=$LD_PRELOAD:./libHalide.so exec echo ran)", library},
            reason);
        expect_bad_input({"run", "--", BOUNDSMITH_PYTHON, "-c", load, library}, reason);
    };
    expect_refused("older", "is Halide 18.0.0, but the engine was built for Halide " + halide_version());
    expect_refused("symbolic", "cannot be interposed");
    expect_bad_input({"run", "--", build / "mock_static"}, "linked in statically");
}

} // namespace
} // namespace boundsmith
