#include "test/tools/program.h"
#include "verifier/support/files.h"

namespace boundsmith {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

// The second Func's index is one that stock gets wrong. The rest is there to be shrunk away.
const std::string shifted = R"j({"format": 1, "engine": "stock", "pipeline": {
    "inputs": [{"name": "in1", "type": "uint8", "dimensions": 1, "region": [[0, 4]], "boundary": "repeat_edge"}],
    "funcs": [{"name": "f1", "dimensions": 1, "values": ["x + int32(in1(x))"]},
              {"name": "f2", "dimensions": 1, "values": ["f1(shift_left(x - 8, x % 4))"]},
              {"name": "f3", "dimensions": 1, "values": ["f2(x)"],
               "updates": [{"site": ["x"], "values": ["f3(x) + rx"], "domain": [["0", "3"]]}]},
              {"name": "f4", "dimensions": 1, "values": ["f3(x) + f3(x + 1)"]}],
    "schedule": ["f4 split x v1 v2 4 GuardWithIf", "f3 compute_at f4 v1", "f1 compute_root"],
    "runs": [{"region": [[0, 16]], "seed": 1}]}})j";

class ReplayCommand : public ProgramTest {
protected:
    std::string saved(const std::string &text) const {
        write_file(folder / "a café.json", text);
        return folder / "a café.json";
    }

    std::string changed(const std::string &from, const std::string &to) const {
        std::string text = shifted;
        return saved(text.replace(text.find(from), from.size(), to));
    }
};

// The fuzzer found each of these in the engine. They are also the case files of format 1 that must always
// open.
TEST_F(ReplayCommand, WhatWasMendedStaysSo) {
    size_t count = 0;
    for (const fs::directory_entry &file : fs::directory_iterator(BOUNDSMITH_TESTS "/cases/mended")) {
        const Finished finished = run({"replay", file.path(), "--engine", "verified"});
        EXPECT_EQ(finished.status, 0) << file.path() << finished.out << finished.err;
        count++;
    }
    EXPECT_GT(count, 5U);
}

TEST_F(ReplayCommand, AnExpressionThatBreaksAnAssumptionIsFiledUnderIt) {
    for (const fs::directory_entry &file : fs::directory_iterator(BOUNDSMITH_TESTS "/cases/assumed")) {
        const json results =
            json::parse(run({"replay", file.path(), "--engine", "both", "--json"}).out)["results"];
        if (results[1]["symptom"] != "passed") {
            EXPECT_THAT(results[1]["cause"].get<std::string>(), testing::StartsWith("assumption/"))
                << file.path();
        }
    }
}

// The second call finds the first one's indices in the cache, and stock sizes the table for new ones.
const std::string stale_indices = R"j({"format": 1, "engine": "stock", "pipeline": {
    "params": [{"name": "p1", "type": "int32"}],
    "funcs": [{"name": "f1", "dimensions": 1, "values": ["min(bitwise_xor(x, x*x) + 600, memoize_expr(p1, 0))"]},
              {"name": "f2", "dimensions": 1, "values": ["3*x"]},
              {"name": "f3", "dimensions": 1, "values": ["f2(max(f1(x), 0))"]}],
    "schedule": ["f1 compute_root", "f1 memoize", "f2 compute_root"],
    "runs": [{"region": [[0, 16]], "params": {"p1": "7"}}, {"region": [[0, 16]], "params": {"p1": "500"}},
             {"region": [[0, 16]], "params": {"p1": "0"}, "before": {"p1": "500"}}]}})j";

TEST_F(ReplayCommand, ACacheIsSharedWithinARunAndNotBetweenRuns) {
    const json result = run_json({"replay", saved(stale_indices)}, 1)["results"][0];
    EXPECT_EQ(result["symptom"], "stray access");
    EXPECT_EQ(result["checks"], 3);
}

TEST_F(ReplayCommand, AtomicHistogramsAreRight) {
    for (const std::string loop : {"vectorize", "parallel"}) {
        const std::string file =
            saved(R"j({"format": 1, "pipeline": {
            "inputs": [{"name": "in1", "type": "uint8", "dimensions": 1}],
            "funcs": [{"name": "f1", "dimensions": 1, "values": ["0"], "updates": [{"site": ["int32(in1(rx)) % 4"],
                       "values": ["f1(int32(in1(rx)) % 4) + 1"], "domain": [["0", "8"]]}]}],
            "runs": [{"region": [[0, 4]]}], "schedule": ["f1:0 atomic", "f1:0 )j" +
                  loop + R"j( rx"]}})j");
        EXPECT_EQ(run({"replay", file, "--engine", "both"}).status, 0) << loop;
    }
}

TEST_F(ReplayCommand, CompilesForOtherMachinesWithNoDevice) {
    const auto kernel = [&](const std::string &value) {
        return saved(R"j({"format": 1, "pipeline": {"runs": [{"region": [[0, 8]]}],
            "schedule": ["f1 split x v1 v2 4 GuardWithIf", "f1 gpu_blocks v1", "f1 gpu_threads v2"],
            "funcs": [{"name": "f1", "dimensions": 1, "values": [")j" +
                     value + R"j("]}]}})j");
    };
    for (const std::string name :
         {"metal", "webgpu", "d3d12", "vulkan", "cuda", "arm-64", "arm-32", "hexagon", "wasm"}) {
        const bool is_gpu = !name.starts_with("arm") && name != "hexagon" && name != "wasm";
        const std::string file = is_gpu ? kernel("x*x") : saved(shifted);
        const json result = run_json(
            {"replay", file, "--target", "compile-" + name, "--engine", "verified"}, 0)["results"][0];
        EXPECT_EQ(result["symptom"], "compiled") << name;
        EXPECT_EQ(result["checks"], 0);
    }
    EXPECT_EQ(run({"replay", kernel("int64(x)*int64(x)"), "--target", "compile-webgpu"}).status, 3);
}

TEST_F(ReplayCommand, AnAccessThatInliningWouldDropIsRightlyRefused) {
    for (const std::string reader : {"in1(f1(x))", "in1(f1(x)) + f1_1(1)", "in1(f1(x)) + f1_1(x)*0"}) {
        const std::string file =
            saved(R"json({"format": 1, "pipeline": {
            "inputs": [{"name": "in1", "type": "int32", "dimensions": 1}],
            "funcs": [{"name": "f1", "dimensions": 1, "values": ["x", "in1(in1(x))"]},
                      {"name": "f2", "dimensions": 1, "values": [")json" +
                  reader + R"json("]}],
            "schedule": ["f1 compute_root"], "runs": [{"region": [[0, 1]], "seed": 1}]}})json");
        EXPECT_EQ(run_json({"replay", file}, 3)["results"][0]["symptom"], "not compiled") << reader;
    }
}

TEST_F(ReplayCommand, ShrinksToAProgramThatNeedsOnlyHalide) {
    const std::string small = folder / "small.json";
    EXPECT_EQ(run_json({"replay", saved(shifted), "--shrink", small}, 1)["results"][0]["cause"],
              "stock/shift_left");
    EXPECT_EQ(json::parse(read_file(small))["pipeline"]["funcs"].size(), 2U);
    const fs::path library = BOUNDSMITH_HALIDE;
    const std::string built = folder / "small";
    const Finished compiled = run_program(
        {"c++", "-std=c++17", folder / "small.cpp", "-o", built, "-I", library.parent_path() / "../include",
         library, "-Wl,-rpath," + library.parent_path().string()});
    ASSERT_EQ(compiled.status, 0) << compiled.err;
    EXPECT_EQ(run_program({built}).status, 1);
    EXPECT_EQ(run({"run", "--", built}).status, 0);
}

TEST_F(ReplayCommand, ARefusalThatInliningRemovesIsAFinding) {
    const json result =
        run_json({"replay", "--engine", "both", saved(R"j({"format": 1, "pipeline": {
        "inputs": [{"name": "in1", "type": "uint8", "dimensions": 1}],
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["2*x + 1"]}, {"name": "f2", "dimensions": 1, "values": ["in1(f1(x))"]}],
        "schedule": ["f1 compute_root"], "runs": [{"region": [[-3, 7]]}]}})j")},
                 1);
    EXPECT_EQ(result["results"][0]["symptom"], "refused unless inlined");
    EXPECT_EQ(result["results"][1]["symptom"], "passed");
}

TEST_F(ReplayCommand, AStaleHostCopyIsFiledUnderItsAssumption) {
    const std::string file = saved(R"j({"format": 1, "target": "opencl", "pipeline": {
        "inputs": [{"name": "in1", "type": "int8", "dimensions": 1, "region": [[0, 1]]}],
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["x"]}, {"name": "f2", "dimensions": 1, "values": ["f1(x + int32(in1(0)))"]}],
        "schedule": ["f1 compute_root", "f2 split x v1 v2 4 GuardWithIf", "f2 gpu_blocks v1", "f2 gpu_threads v2"],
        "runs": [{"region": [[0, 9]], "seed": 1, "stale": true}, {"region": [[0, 9]], "seed": 2, "stale": true}]}})j");
    EXPECT_EQ(run_json({"replay", file, "--engine", "stock"}, 1)["results"][0]["cause"],
              "assumption/valid-host-copy");
}

TEST_F(ReplayCommand, ACaseThatCannotRunIsNoPass) {
    const Finished finished = run({"replay", changed("f3 compute_at f4 v1", "f3 compute_at f4 v9")});
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.out, HasSubstr("not compiled"));
}

TEST_F(ReplayCommand, AFileFromAWindowsEditorReadsLikeAClean) {
    std::string text = "\xEF\xBB\xBF";
    for (const char letter : shifted) {
        text += letter == '\n' ? "\r\n\r\n" : std::string(1, letter);
    }
    EXPECT_EQ(run({"replay", saved(text), "--engine", "verified"}).status, 0);
}

TEST_F(ReplayCommand, BadFilesAreRefusedWithTheirCause) {
    expect_bad_input({"replay", folder / "none.json"}, "No such file");
    expect_bad_input({"replay", saved("{")}, "is no case file: parse error at line 1");
    expect_bad_input({"replay", saved(std::string(100'000, '['))}, "nested more deeply");
    expect_bad_input({"replay", saved(std::string(2'000'000, ' '))}, "past the limit");
    expect_bad_input({"replay", changed("\"format\": 1", "\"format\": 2")}, "it has format 2");
    expect_bad_input({"replay", changed("\"updates\"", "\"update\"")}, "'update' is no field");
    expect_bad_input({"replay", changed("f2(x)", "f9(x)")}, "f9 is read as no input or earlier Func");
    expect_bad_input({"replay", changed("f2(x)", "f2(y)")}, "y is neither a Param nor a variable");
    expect_bad_input({"replay", changed("f2(x)", "f2(x")}, "^");
    expect_bad_input(
        {"replay", changed("int32(in1(x))", "int32(float16(in1(x)))")}, "only integers, float32 and float64");
    expect_bad_input({"replay", changed("v1 v2", "v1 v2);exit(0")}, "is no name");
    expect_bad_input({"replay", changed("GuardWithIf", "Guard")}, "'Guard' means nothing");
    expect_bad_input({"replay", changed("[[0, 16]]", "[[0, 1000000]]")}, "within 2048 of zero");
    expect_bad_input({"replay", changed("stock", "mine")}, "names an engine or a target");
}

} // namespace
} // namespace boundsmith
