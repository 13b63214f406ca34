#include "src/ir/halide_version.h"
#include "test/tools/program.h"
#include "verifier/support/files.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class BoundsCommand : public ProgramTest {
protected:
    json bounds(const std::string &expr, const std::vector<std::string> &variables, int status) const {
        std::vector<std::string> arguments{"bounds", expr};
        for (const std::string &variable : variables) {
            arguments.insert(arguments.end(), {"--var", variable});
        }
        return run_json(arguments, status);
    }
};

std::string ends(const json &interval) {
    const auto text = [](const json &end) { return end.is_null() ? "none" : end.get<std::string>(); };
    return text(interval["min"]) + " .. " + text(interval["max"]);
}

TEST_F(BoundsCommand, ShowsStockOursAndExactWithEachStep) {
    const json result = bounds("(x << y) + 1", {"x:int32=[-7,19]", "y:int32=[0,1]"}, 1);
    EXPECT_EQ(ends(result["stock"]), "-6 .. 39");
    EXPECT_EQ(result["stock"]["verdict"], "refuted");
    EXPECT_EQ(result["stock"]["counterexample"]["value"], "-7");
    EXPECT_EQ(ends(result["ours"]), "-13 .. 39");
    EXPECT_EQ(result["ours"]["verdict"], "holds");
    EXPECT_EQ(ends(result["exact"]), "-13 .. 39");
    ASSERT_EQ(result["steps"].size(), 2);
    EXPECT_EQ(result["steps"][0]["rule"], "shift_left");
    EXPECT_EQ(ends(result["steps"][0]), "-14 .. 38");
}

TEST_F(BoundsCommand, PrintsText) {
    const Finished finished = run({"bounds", "--var", "x=[0,10]", "x*(5 - x)"});
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(
        finished.out, HasSubstr("stock  [-50, 50]  holds\nours   [-50, 50]  holds\nexact  [-50, 6]\n"));
    EXPECT_THAT(finished.out, HasSubstr("  sub  (5 - x) in [-5, 5]\n"));
}

TEST_F(BoundsCommand, TakesSymbolicAndInfiniteEnds) {
    const json result = bounds("(let t$1 = f.s0.x*2 in max(t$1, 3))", {"f.s0.x=[-inf,f.s0.x.max]"}, 0);
    EXPECT_EQ(ends(result["ours"]), "3 .. max(f.s0.x.max*2, 3)");
    EXPECT_EQ(result["exact"], nullptr);
    EXPECT_EQ(ends(bounds("x % 7", {"x=[-inf,inf]"}, 0)["exact"]), "0 .. 6");
}

TEST_F(BoundsCommand, AnEndMayNameAVariableThatIsDeclaredLater) {
    EXPECT_EQ(ends(bounds("x", {"x=[0,int32(n)]", "n:uint8"}, 0)["ours"]), "0 .. int32((uint8)n)");
}

TEST_F(BoundsCommand, AnEndThatOverflowsIsAFinding) {
    const json result = bounds("x*(65536 - x)", {"x=[0,65536]"}, 1);
    EXPECT_THAT(result["stock"]["reason"].get<std::string>(), HasSubstr("an end overflows"));
    EXPECT_EQ(ends(result["ours"]), "0 .. none");
    EXPECT_EQ(ends(result["exact"]), "0 .. 1073741824");
}

TEST_F(BoundsCommand, FloatsVectorsAndLoads) {
    EXPECT_EQ(ends(bounds("x % -3.0f", {"x:float32=[0,2]"}, 1)["ours"]), "-3 .. 0");
    EXPECT_EQ(ends(bounds("x*0.5f + 1.0f", {"x:float32=[0,3]"}, 0)["exact"]), "1 .. 2.5");
    EXPECT_EQ(ends(bounds("(uint8)vector_reduce_add(v)", {"v:uint8x2=[0,128]"}, 1)["exact"]), "0 .. 255");
    EXPECT_EQ(ends(bounds("ramp(x, -2, 4)", {"x=[0,1]"}, 0)["exact"]), "-6 .. 1");
    EXPECT_EQ(ends(bounds("int32((uint8)in[x])/2 + int32((uint8)f(\"|)\"))*0", {"x=[0,9]"}, 0)["exact"]),
              "0 .. 127");
}

TEST_F(BoundsCommand, WhatCannotBeCheckedIsUndecided) {
    const json unknown = bounds("min(tanh(x), 0.5f)", {"x:float32=[0,1]"}, 3);
    EXPECT_THAT(unknown["ours"]["reason"].get<std::string>(), HasSubstr("has no stated meaning"));
    const json throws = bounds("x + y", {"x:uint8=[-inf,5]", "y:uint8=[1,2]"}, 3);
    EXPECT_EQ(throws["stock"]["verdict"], "no answer");
    EXPECT_EQ(ends(throws["ours"]), "1 .. 7");
}

TEST_F(BoundsCommand, RefusesBadInputWithItsPosition) {
    expect_bad_input({"bounds", "x + * 2"}, "EXPR, column 5: ");
    expect_bad_input({"bounds", "x + y", "--var", "x:uint8", "--var", "y:int16"}, "EXPR, column 5: ");
    expect_bad_input({"bounds", "x", "--var", "x=[5,1]"}, "--var, column ");
    expect_bad_input({"bounds", "x", "--var", "x=[2 + 3,4]"}, "the range is inverted");
    expect_bad_input({"bounds", "x", "--var", "x:int33=[0,1]"}, "--var, column 3: ");
    expect_bad_input({"bounds", "x", "--var", "x=[0,1]", "--var", "x=[0,2]"}, "x is declared twice");
    expect_bad_input({"bounds", std::string(5000, '(') + "x" + std::string(5000, ')')}, "1000");
    expect_bad_input({"bounds", ""}, "EXPR");
    expect_bad_input({"bounds"}, "EXPR is required");
}

TEST_F(BoundsCommand, ReadsAFileAsEditorsSaveIt) {
    const std::string file = folder / "r\u00e9sum\u00e9 2.txt";
    write_file(file, "\xEF\xBB\xBF\r\n(x +\r\n\r\n\t1) * 2\r\n\r\n");
    const nlohmann::json ours = run_json({"bounds", "--file", file, "--var", "x=[0,9]"}, 0)["ours"];
    EXPECT_EQ(ours["min"], "2");
    EXPECT_EQ(ours["max"], "20");
    write_file(file, "x +\r\n* 2");
    expect_bad_input({"bounds", "--file", file}, "2.txt, line 2, column 1: ");
    expect_bad_input({"bounds", "--file", folder / "missing"}, "No such file");
}

TEST_F(BoundsCommand, HasColourOnlyOnATerminalAndWithoutNoColor) {
    const auto on_a_terminal = [&](const std::string &no_color) {
        return run_program({"env", "TERM=xterm", "NO_COLOR=" + no_color, BOUNDSMITH_PYTHON, "-c",
                            "import pty, sys; pty.spawn(sys.argv[1:])", program, "bounds", "x", "--no-cache"})
            .out;
    };
    EXPECT_THAT(on_a_terminal(""), testing::HasSubstr("\033[32mholds\033[0m"));
    for (const std::string &plain : {on_a_terminal("1"), run({"bounds", "x"}).out}) {
        EXPECT_THAT(
            plain, testing::AllOf(testing::HasSubstr("holds"), testing::Not(testing::HasSubstr("\033"))));
    }
}

TEST_F(BoundsCommand, EveryCommandHasHelpWithAnExampleAndTheVersionNamesAllFour) {
    EXPECT_THAT(run({"--version"}).out,
                testing::MatchesRegex(
                    "boundsmith [0-9.]+ .Halide " + halide_version() + ", Z3 [0-9.]+, LLVM [0-9.]+.\n"));
    const std::function<size_t(std::vector<std::string>)> count_helps = [&](std::vector<std::string> words) {
        words.emplace_back("--help");
        const std::string help = run(words).out;
        EXPECT_THAT(
            help, testing::HasSubstr(words.size() > 1 ? "Example: boundsmith " + words[0] : "Exit status"));
        size_t count = 1;
        std::istringstream lines(help.substr(std::min(help.find("Subcommands:"), help.size())));
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with("  ") && line[2] != ' ') {
                words.back() = line.substr(2, line.find(' ', 2) - 2);
                count += count_helps(words);
            }
        }
        return count;
    };
    EXPECT_GE(count_helps({}), 12);
}

} // namespace
} // namespace boundsmith
