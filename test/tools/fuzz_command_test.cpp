// Campaigns, as a user runs them.
#include "fuzz/oracle/devices.h"
#include "test/tools/program.h"
#include "verifier/support/files.h"

#include <SQLiteCpp/Database.h>

namespace boundsmith {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class FuzzCommand : public ProgramTest {
protected:
    std::string at(const std::string &name) const { return folder / name; }

    json fuzz(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "fuzz");
        arguments.emplace_back("--json");
        const Finished finished = run(arguments);
        EXPECT_LE(finished.status, 1) << finished.err;
        json result = json::parse(finished.out);
        EXPECT_EQ(finished.status, result["findings"].empty() ? 0 : 1);
        return result;
    }

    json expressions(const std::string &name, std::vector<std::string> more) const {
        more.insert(more.end(), {"--only", "expressions", "--out", at(name)});
        return fuzz(more);
    }

    static std::set<std::string> each(const json &result, const char *field) {
        std::set<std::string> values;
        for (const json &finding : result["findings"]) {
            values.insert(finding[field].get<std::string>());
        }
        return values;
    }

    Finished shell(const std::string &script) const {
        return run_program({"bash", "-c", script, program, folder});
    }
};

TEST_F(FuzzCommand, FindsNothingOfOursOnTheHost) {
    const json result = fuzz({"--cases", "4608", "--out", at("host"), "--jobs", "1", "--no-shrink"});
    // What stock refuses, and one of Halide's passes then fails on, is laid to the engine until it is shrunk.
    for (const json &finding : result["findings"]) {
        EXPECT_FALSE(finding["stock_passes"].get<bool>()) << finding.dump(2);
        EXPECT_TRUE(finding["owner"] != "verified" || finding["symptom"] == "internal error")
            << finding.dump(2);
    }
    EXPECT_EQ(result["pipelines"]["generated"], 144);
    EXPECT_GE(result["pipelines"]["run"], 144 * 8 / 10);
    EXPECT_EQ(result["compile_only"].size(), 9U);
    EXPECT_EQ(result["compile_only"]["compile-metal"]["generated"], 2);
    EXPECT_GT(result["compile_only"]["compile-arm-64"]["compiled"], 0);
    EXPECT_GT(result["coverage"]["rules"].size(), 140U);
    EXPECT_THAT(result["coverage"]["unreached"], Contains("rule box.overlap"));
}

TEST_F(FuzzCommand, FindsNothingOfOursOnOpenCL) {
    const json result =
        fuzz({"--cases", "12", "--only", "pipelines", "--target", "opencl", "--out", at("gpu"), "--jobs", "1",
              "--no-shrink"});
    EXPECT_THAT(each(result, "owner"), Not(Contains("verified"))) << result["findings"].dump(2);
    EXPECT_GE(result["coverage"]["features"]["gpu_threads"], 6);
    EXPECT_THAT(result["devices"].dump(), testing::ContainsRegex("opencl: .*\\(a (CPU device|GPU)\\)"));
}

TEST_F(FuzzCommand, ATargetWithNoDeviceIsAnError) {
    environment = {"OCL_ICD_VENDORS=" + folder.string(), "CUDA_VISIBLE_DEVICES="};
    for (const std::string target : {"opencl", "cuda"}) {
        expect_bad_input({"fuzz", "--target", target, "--out", at("none")}, "has no " + target + " device");
    }
    EXPECT_FALSE(fs::exists(at("none")));
}

TEST_F(FuzzCommand, StocksFaultsAreShrunkAndReplay) {
    const json result = expressions("stock", {"--engine", "stock", "--cases", "6000"});
    EXPECT_THAT(each(result, "cause"), testing::IsSupersetOf({"stock/cast", "stock/mod"}));
    EXPECT_THAT(each(result, "cause"), Contains(testing::EndsWith("shift_left")));
    for (const json &finding : result["findings"]) {
        if (finding["cause"] == "stock/shift_left") {
            EXPECT_THAT(finding["detail"].get<std::string>(),
                        testing::ContainsRegex("^[^ ]*shift_left\\([^ ]*, [^ ]*\\) is"));
            const json replayed = run_json({"replay", finding["case"], "--engine", "both"}, 1);
            EXPECT_EQ(replayed["results"][0]["cause"], "stock/shift_left");
            EXPECT_EQ(replayed["results"][1]["symptom"], "passed");
        }
    }
}

TEST_F(FuzzCommand, CasesDoNotDependOnJobsOrOnStops) {
    const auto totals = [](const json &result) { return json{result["expressions"], result["coverage"]}; };
    // Far enough for steering to begin.
    const json whole = expressions("whole", {"--cases", "30000", "--jobs", "1"});
    expressions("parts", {"--cases", "1000", "--jobs", "3"});
    EXPECT_EQ(totals(expressions("parts", {"--cases", "30000", "--jobs", "3"})), totals(whole));
    EXPECT_NE(totals(expressions("other", {"--cases", "1000", "--seed", "2"})),
              totals(expressions("same", {"--cases", "1000"})));
}

TEST_F(FuzzCommand, GoesOnAfterAnyKindOfEnd) {
    const std::vector<std::string> flags{"--engine", "stock", "--cases", "12000", "--no-shrink"};
    const json whole = expressions("whole", flags);
    const std::string start =
        R"("$0" fuzz --only expressions --engine stock --cases 12000 --no-shrink --out "$1/cut" )";
    const std::string when_busy = R"(& until [ -d "$1/cut/findings" ]; do sleep 0.02; done; )";
    expressions("cut", {"--engine", "stock", "--cases", "800", "--no-shrink"});
    const Finished full = shell("ulimit -f 40; " + start + ">/dev/null");
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("the same command goes on"));
    fs::remove_all(at("cut/findings"));
    EXPECT_EQ(shell(start + when_busy + "kill -KILL $!; wait $!").status, 137);
    fs::remove_all(at("cut/findings"));
    EXPECT_THAT(shell(start + when_busy + "kill -INT $!; wait $!").err, HasSubstr("stopped"));
    const json resumed = expressions("cut", flags);
    EXPECT_EQ(resumed["expressions"], whole["expressions"]);
    EXPECT_EQ(each(resumed, "cause"), each(whole, "cause"));
}

TEST_F(FuzzCommand, AStoreThatItCannotUseIsLeftAlone) {
    expressions("one", {"--cases", "100"});
    const fs::path store = at("one/campaign.sqlite");
    const auto expect_refused = [&](const std::string &seed, const std::string &message) {
        const std::string before = read_file(store);
        expect_bad_input(
            {"fuzz", "--only", "expressions", "--cases", "200", "--seed", seed, "--out", at("one")}, message);
        EXPECT_EQ(read_file(store), before);
    };
    expect_refused("2", "holds a campaign with --seed 1, not 2");
    const std::string good = read_file(store);
    SQLite::Database(store.string(), SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 2");
    expect_refused("1", "it has format 2");
    write_file(store, good.substr(0, good.size() / 2));
    expect_refused("1", "left as it was");
    write_file(store, "notes");
    expect_refused("1", "left as it was");
}

TEST_F(FuzzCommand, ACampaignOfFormat1GoesOn) {
    fs::create_directory(at("old"));
    SQLite::Database(at("old/campaign.sqlite"), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
        .exec(read_file(BOUNDSMITH_TESTS "/stored/campaign-1.sql"));
    const json result = expressions("old", {"--engine", "stock", "--cases", "401"});
    EXPECT_EQ(result["expressions"]["generated"], 401);
    ASSERT_FALSE(result["findings"].empty());
    EXPECT_EQ(run({"replay", result["findings"][0]["case"]}).status, 1);
}

TEST_F(FuzzCommand, ShardsMergeIntoTheWholeAndOnlyOnce) {
    const auto with = [](const std::string &shard) {
        return std::vector<std::string>{
            "--engine", "stock", "--cases", "4000", "--no-shrink", "--shard", shard};
    };
    const json whole = expressions("whole", with("0/1"));
    EXPECT_LT(expressions("a", with("0/2"))["cases"], 4000);
    expressions("b", with("1/2"));
    fuzz({"merge", "--out", at("all"), at("a")});
    const json merged = fuzz({"merge", "--out", at("all"), at("a"), at("b")});
    EXPECT_EQ(merged["expressions"], whole["expressions"]);
    EXPECT_EQ(each(merged, "cause"), each(whole, "cause"));
    expect_bad_input({"fuzz", "merge", "--out", at("all"), at("nothing")}, "holds no campaign");
    expect_bad_input({"fuzz", "--shard", "2/2", "--out", at("c")}, "--shard takes I/N");
}

TEST_F(FuzzCommand, AMergeNeedsNoLockThatARunningShardHolds) {
    expressions("a", {"--cases", "16", "--for", "1h30m"});
    SQLite::Database shard(at("a/campaign.sqlite"), SQLite::OPEN_READWRITE);
    shard.exec("BEGIN IMMEDIATE");
    EXPECT_EQ(fuzz({"merge", "--out", at("all"), at("a")})["cases"], 16);
}

TEST_F(FuzzCommand, ACaseCanComeFromAPipe) {
    const std::string file = BOUNDSMITH_TESTS "/cases/halide/garbage_index.json";
    for (const char *name : {"-", "/dev/stdin"}) {
        const Finished finished = shell("cat '" + file + "' | \"$0\" replay --engine stock " + name);
        EXPECT_EQ(finished.status, 1) << finished.err;
    }
}

TEST_F(FuzzCommand, ABundleRunsWithoutHalideAndMergesBack) {
    ASSERT_EQ(run({"fuzz", "export", "--target", "opencl", "--cases", "4", "--out", at("bundle")}).status, 0);
    expect_bad_input({"fuzz", "merge", "--out", at("all"), at("bundle")}, "run its program `check` first");
    EXPECT_THAT(run_program({"ldd", at("bundle/check")}).out, Not(HasSubstr("Halide")));
    EXPECT_EQ(run_program({"env", "OCL_ICD_VENDORS=" + at("bundle/cases"), at("bundle/check")}).status, 2);
    EXPECT_THAT(run_program({at("bundle/check")}).out, HasSubstr(harness::devices_of("opencl")));
    const json merged = fuzz({"merge", "--out", at("all"), at("bundle")});
    EXPECT_GE(merged["pipelines"]["runs"], 16);
    write_file(at("bundle/results.txt"),
               read_file(at("bundle/results.txt")) + "run 0 0 2 output 0 at (0) is 1, not 2\n");
    EXPECT_THAT(
        each(fuzz({"merge", "--out", at("all"), at("bundle")}), "cause"), Contains("unsorted/wrong value"));
}

TEST_F(FuzzCommand, BadOptionsAreRefused) {
    expect_bad_input({"fuzz", "--for", "8 fortnights", "--out", at("x")}, "--for");
    expect_bad_input({"fuzz", "--for", "0s", "--out", at("x")}, "--for");
    expect_bad_input({"fuzz", "--cases", "0", "--out", at("x")}, "--cases");
    expect_bad_input({"fuzz", "export", "--out", BOUNDSMITH_TESTS}, "is not empty");
}

} // namespace
} // namespace boundsmith
