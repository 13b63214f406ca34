// `boundsmith run --sanitize`, and the sanitizer in the fuzzer.
#include "test/tools/program.h"
#include "verifier/support/files.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class SanitizeCommand : public ProgramTest {
protected:
    // Stock's bounds for the shift make each row too short.
    const std::string next_row = R"(
import halide as hl
x, y, shift = hl.Var("x"), hl.Var("y"), hl.Param(hl.UInt(8), "shift", 0)
grid, out = hl.Func("grid \t<b>é"), hl.Func("out")
grid[x, y] = 100 * y + x
out[x, y] = grid[-((x % 8 - 4) << hl.i32((shift >> hl.u8(x % 2)) & 1)), y] + grid[0, y + 1]
grid.compute_root()
)";
    const std::string swallowing = next_row + R"(
shift.set(1)
for _ in range(3):
    try: out.realize([8, 6])
    except hl.HalideError: print("swallowed")
)";

    static std::vector<std::string> running(std::vector<std::string> options, const std::string &script) {
        options.insert(options.begin(), "run");
        options.insert(options.end(), {"--", BOUNDSMITH_PYTHON, "-c", script});
        return options;
    }

    std::string at(const std::string &name) const { return folder / name; }

    const std::filesystem::path build = std::filesystem::path(BOUNDSMITH_PROGRAM).parent_path();
};

TEST_F(SanitizeCommand, FailsThoughTheProgramSwallowsTheError) {
    const Finished stock = run(running({"--sanitize", "--engine", "stock"}, swallowing));
    EXPECT_EQ(stock.status, 1);
    EXPECT_EQ(stock.out, "swallowed\nswallowed\nswallowed\n");
    EXPECT_EQ(
        stock.err,
        "boundsmith: the sanitizer found 1 fault\n"
        "  out reads grid ?<b>é(8, 0), outside its allocation [-6, 4] x [0, 6]. "
        "Loops: out.s0.y = 0, out.s0.x = 0 (and 2 more like it)\n"
        "To see files and lines, build C++ with -g, or run Python from a file.\n");
    const Finished ours = run(running({"--sanitize"}, swallowing + "exit(7)"));
    EXPECT_EQ(ours.status, 7);
    EXPECT_EQ(ours.out + ours.err, "");
}

TEST_F(SanitizeCommand, GivesTheSameAsData) {
    const json result = run_json(running({"--sanitize=bounds", "--engine", "stock"}, swallowing), 1);
    EXPECT_EQ(result.at("command").at("status"), 0);
    json fault = result.at("faults").at(0);
    fault.erase("message");
    EXPECT_EQ(fault, json::parse(R"({
        "kind": "read outside", "func": "out", "stage": 0, "buffer": "grid ?<b>é", "site": [8, 0], "count": 3,
        "valid": [{"min": -6, "max": 4}, {"min": 0, "max": 6}], "computed": [{"min": -6, "max": 4}, {"min": 0, "max": 6}],
        "loops": [{"name": "out.s0.y", "value": 0}, {"name": "out.s0.x", "value": 0}]})"));
}

TEST_F(SanitizeCommand, FindsAValueOutsideTheBoundsThatStockClampsItTo) {
    const json result =
        run_json(running({"--sanitize", "--engine", "stock"}, R"(
import halide as hl
x, p = hl.Var("x"), hl.Param(hl.Int(32), "p", -1)
black, level, curve, out = (hl.Func(name) for name in ("black", "level", "curve", "out"))
black[x] = hl.clamp(p, -1, 3)
level[x] = black[x] << (x % 2)
curve[x] = x
out[x] = curve[level[x]]
for func in (black, level, curve): func.compute_root()
out.realize([4])
)"),
                 1);
    EXPECT_EQ(result.at("faults").at(0).at("kind"), "false promise");
    EXPECT_EQ(result.at("faults").at(0).at("buffer"), "curve");
}

TEST_F(SanitizeCommand, ObjectsAndGeneratedCNeedNoLibraryOfOurs) {
    const Finished compiled = run(running({"--sanitize", "--engine", "stock"}, next_row + R"(
import os
os.chdir(os.path.dirname(os.environ["BOUNDSMITH_CACHE"]))
target = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)
out.vectorize(x, 4).parallel(y)
out.compile_to_static_library("object", [shift], "object", target)
out.compile_to_c("source.cpp", [shift], "source", target)
)"));
    ASSERT_EQ(compiled.status, 0) << compiled.err;
    write_file(at("main.cpp"), R"(
#include "object.h"
extern "C" int source(uint8_t, halide_buffer_t *);
int main(int, char **argv) {
    halide_set_error_handler([](void *, const char *) {});
    int pixels[48];
    halide_dimension_t shape[] = {{0, 8, 1}, {0, 6, 8}};
    halide_buffer_t out{0, nullptr, (uint8_t *)pixels, 0, halide_type_t(halide_type_int, 32), 2, shape};
    const auto pipeline = argv[1][0] == 'o' ? object : source;
    return pipeline(0, &out) == 0 && pipeline(1, &out) != 0 ? 0 : 9;
}
)");
    const Finished linked = run_program(
        {"c++", "-std=c++17", at("main.cpp"), at("source.cpp"), at("object.a"), "-o", at("main"), "-ldl",
         "-lpthread"});
    ASSERT_EQ(linked.status, 0) << linked.err;
    for (const char *which : {"object", "source"}) {
        EXPECT_EQ(run_program({at("main"), which}).status, 0) << which;
        const json result = run_json({"run", "--sanitize", "--", at("main"), which}, 1);
        EXPECT_EQ(result.at("faults").at(0).at("site").at(0), 8) << which;
    }
}

TEST_F(SanitizeCommand, TakesItsModeFromTheEnvironmentToo) {
    environment = {"BOUNDSMITH_SANITIZE=1"};
    EXPECT_EQ(run(running({"--engine", "stock"}, swallowing)).status, 1);
    environment = {"BOUNDSMITH_SANITIZE=yes"};
    expect_bad_input({"run", "--", "true"}, "BOUNDSMITH_SANITIZE is 'yes', but must be all, or");
    environment = {};
    expect_bad_input({"run", "--sanitize=bound", "--", "true"}, "--sanitize is 'bound'");
    expect_bad_input({"run", "--json", "--", "true"}, "it needs --sanitize");
}

TEST_F(SanitizeCommand, ARecordThatIsCutShortIsStillAFault) {
    const json result = run_json(
        {"run", "--sanitize", "--", "sh", "-c",
         R"(printf 'f reads\tformat=1\tsite=1,' >> "$BOUNDSMITH_FAULTS")"},
        1);
    EXPECT_EQ(result.at("faults").at(0).at("kind"), "unknown");
}

TEST_F(SanitizeCommand, APipelineThatCannotBeCheckedIsUndecidedThoughTheProgramSucceeds) {
    const json result = run_json(
        {"run", "--sanitize", "--", "sh", "-c",
         R"(printf 'it has spin_bits\tformat=1\tkind=unchecked\n' >> "$BOUNDSMITH_FAULTS")"},
        3);
    EXPECT_EQ(result.at("faults"), json::array());
    EXPECT_EQ(result.at("unchecked"), json::array({"it has spin_bits"}));
}

// The pixels are right, and no guard page is touched.
TEST_F(SanitizeCommand, TheFuzzerSeesAStrayReadThatDoesNoHarm) {
    const auto symptom = [&](const std::string &target, bool is_sanitized, int status) {
        json schedule{"f1 compute_root"};
        if (target != "host") {
            schedule.insert(
                schedule.end(), {"f2 split x v1 v2 4 GuardWithIf", "f2 gpu_blocks v1", "f2 gpu_threads v2"});
        }
        const json funcs = json::parse(R"json([{"name": "f1", "dimensions": 2, "values": ["7"]},
            {"name": "f2", "dimensions": 1, "values": ["f1(shift_left(x % 4 - 2, (0 - x)/2 % 2 + x/-3 % 2), 1) + f1(0, 0) + f1(0, 2)"]}])json");
        const json runs = json::parse(R"([{"region": [[-8, 16]]}])");
        write_file(
            at("case.json"),
            json{{"format", 1},
                 {"pipeline",
                  {{"funcs", funcs}, {"schedule", schedule}, {"sanitized", is_sanitized}, {"runs", runs}}}}
                .dump());
        return run_json({"replay", at("case.json"), "--engine",
                         status == 0 && is_sanitized ? "verified" : "stock", "--target", target},
                        status)
            .at("results")
            .at(0)
            .at("detail")
            .get<std::string>();
    };
    EXPECT_EQ(symptom("host", false, 0), "");
    for (const char *target : {"host", "opencl", "vulkan"}) {
        EXPECT_THAT(symptom(target, true, 1), HasSubstr("outside its allocation")) << target;
        EXPECT_EQ(symptom(target, true, 0), "") << target;
    }
}

class StandInDriver : public SanitizeCommand {
protected:
    StandInDriver() {
        environment = {
            "LD_LIBRARY_PATH=" + (build / "test/cuda").string(), "MOCK_CUDA_LOG=" + at("launches")};
    }

    struct Launch {
        int process, threads, shared_bytes;
    };

    std::vector<Launch> launches() const {
        std::istringstream log(read_file(at("launches")));
        std::vector<Launch> all;
        for (Launch one{}; log >> one.process >> one.threads >> one.shared_bytes;) {
            all.push_back(one);
        }
        return all;
    }
};

TEST_F(StandInDriver, AFaultIsAFindingAndItsWorkerIsNotUsedAgain) {
    environment.emplace_back("MOCK_CUDA_FAULTS=1");
    const json result = run_json(
        {"fuzz", "--target", "cuda", "--only", "pipelines", "--cases", "3", "--jobs", "1", "--no-shrink",
         "--out", at("campaign")},
        1);
    EXPECT_EQ(result.at("findings").at(0).at("symptom"), "device fault");
    EXPECT_THAT(result.at("findings").at(0).at("detail"), HasSubstr("ILLEGAL_ADDRESS"));
    // A poisoned context would fail every later case, with no launch of its own.
    std::set<int> processes;
    for (const Launch &launch : launches()) {
        processes.insert(launch.process);
    }
    EXPECT_GE(processes.size(), 3);
}

TEST_F(StandInDriver, GetsOnlyLaunchesThatAGpuAllows) {
    ASSERT_EQ(run({"fuzz", "export", "--target", "cuda", "--cases", "24", "--out", at("bundle")}).status, 0);
    run_program({"env", environment[0], environment[1], at("bundle/check")});
    const std::vector<Launch> all = launches();
    EXPECT_GT(std::ranges::count_if(all, [](const Launch &launch) { return launch.shared_bytes > 0; }), 0);
    for (const Launch &launch : all) {
        EXPECT_LE(launch.threads, 1024);
        EXPECT_LE(launch.shared_bytes, 48 << 10);
    }
}

} // namespace
} // namespace boundsmith
