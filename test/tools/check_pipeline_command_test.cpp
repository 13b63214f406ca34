// `check --pipeline` and `audit splits`.
#include "test/tools/program.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class CheckPipelineCommand : public ProgramTest {
protected:
    static std::vector<std::string> checking(const std::string &engine, const std::string &script) {
        const std::string start =
            "import halide as hl\n"
            "x, xo, xi = (hl.Var(name) for name in ('x', 'xo', 'xi'))\n"
            "a, b, c, out = (hl.Func(name) for name in ('a', 'b', 'c', 'out'))\n"
            "a[x] = x\n"
            "a.compute_root()\n";
        return {"check",    "--pipeline",
                "--engine", engine,
                "--",       BOUNDSMITH_PYTHON,
                "-c",       start + script + "\nout.compile_to_module(out.infer_arguments(), 'pipeline')"};
    }

    json only_fault(const std::string &engine, const std::string &script) const {
        const json faults = run_json(checking(engine, script), 1).at("pipelines").at(0).at("faults");
        EXPECT_EQ(faults.size(), 1) << faults;
        EXPECT_EQ(faults.at(0).at("verdict"), "refuted");
        return faults.at(0);
    }

    void expect_all_proved(const std::string &engine, const std::string &script) const {
        const json summary = run_json(checking(engine, script), 0).at("summary");
        EXPECT_GT(summary.at("proved"), 0);
        EXPECT_EQ(summary.at("proved"), summary.at("accesses"));
    }

    // Stock is refuted by a witness that was run, and the engine is proved.
    void expect_only_stock_refuted(const std::string &script, const std::string &pass) const {
        const json fault = only_fault("stock", script);
        EXPECT_EQ(fault.at("pass"), pass);
        EXPECT_THAT(fault.at("confirmed"), HasSubstr("an access"));
        expect_all_proved("verified", script);
    }

    std::map<std::string, json>
    audited(const std::string &schedule, int status, const std::string &engine = "stock") const {
        const Finished finished = run({"audit", "splits", schedule, "--engine", engine, "--json"});
        EXPECT_EQ(finished.status, status) << finished.err;
        std::map<std::string, json> rows;
        const json result = json::parse(finished.out);
        for (const json &row : result.at("splits")) {
            rows[row.at("property")] = row;
        }
        return rows;
    }
};

TEST_F(CheckPipelineCommand, AWrongRuleIsRefutedWithAParamAndAnInput) {
    expect_only_stock_refuted(
        "image, p = hl.ImageParam(hl.UInt(8), 1, 'image'), hl.Param(hl.Int(32), 'p')\n"
        "out[x] = a[((hl.i32(image[x]) - 256) << (x % 4)) + p]",
        "allocation_bounds_inference");
}

TEST_F(CheckPipelineCommand, ABoundThatOverflowsAloneIsRefuted) {
    expect_only_stock_refuted("out[x] = a[x * (65536 - x) // 1048576]", "allocation_bounds_inference");
}

TEST_F(CheckPipelineCommand, AMissingClampIsRefuted) {
    expect_only_stock_refuted(
        "b[x] = hl.min(x, 100); c[x] = a[hl.max(b[x], 0)]; out[x] = c[x]\n"
        "b.compute_root().store_in(hl.MemoryType.Heap)\n"
        "c.compute_root().vectorize(x, 16, hl.TailStrategy.RoundUp)",
        "clamp_unsafe_accesses");
}

TEST_F(CheckPipelineCommand, APromiseBelievedOutsideItsGuardIsLaidToTheSplit) {
    expect_only_stock_refuted(
        "b[x] = a[x + 1]; c[x] = b[2 * x]; out[x] = c[2 * x - 2] + c[2 * x + 2]\n"
        "out.bound(x, 0, 15).split(x, xo, xi, 4, hl.TailStrategy.PredicateStores)\n"
        "c.compute_at(out, xi); b.store_root().compute_at(c, hl.Var.outermost())",
        "apply_split");
}

TEST_F(CheckPipelineCommand, AWindowThatIsOverwrittenIsLaidToSliding) {
    const auto script = [](const std::string &tail) {
        return "b[x] = a[x]; out[x] = b[9 - x] + b[10 - x]\n"
               "b.store_root().compute_at(out, x).vectorize(x, 8, hl.TailStrategy." +
               tail + ")";
    };
    EXPECT_EQ(only_fault("stock", script("PredicateLoads")).at("pass"), "sliding_window");
    expect_all_proved("stock", script("GuardWithIf"));
    expect_all_proved("verified", script("PredicateLoads"));
}

TEST_F(CheckPipelineCommand, AReductionThatLeavesItsDomainIsLaidToBoundsInference) {
    const std::string update = "r = hl.RDom([(2, 5)]); out[r.x] += 10 * r.x";
    EXPECT_EQ(only_fault("stock", update).at("pass"), "bounds_inference");
    expect_all_proved("verified", update);
}

TEST_F(CheckPipelineCommand, WhatRestsOnNoOverflowIsSaid) {
    const Finished finished =
        run(checking("verified", "out[x] = a[x] + a[x + hl.Param(hl.Int(32), 'p')]; print('mine')"));
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, "mine\n");
    EXPECT_THAT(finished.err,
                HasSubstr("Rests on no-overflow: the bounds of a may overflow for some p. With sizes up to "
                          "4096, p is safe in [-2147479551, 2147475455]."));
}

TEST_F(CheckPipelineCommand, WhatZ3CannotTellIsNotCountedAsSafe) {
    const json result = run_json(
        checking("stock", "out[x] = a[hl.i32(hl.strict_float(hl.f32(x) + 16777216.0 - 16777216.0))]"), 3);
    EXPECT_EQ(result.at("summary").at("undecided"), 1);
    EXPECT_EQ(result.at("pipelines").at(0).at("faults").at(0).at("verdict"), "undecided");
}

TEST_F(CheckPipelineCommand, ACommandThatLowersNothingIsBadInput) {
    expect_bad_input({"check", "--pipeline", "--", "true"}, "no bounds query came");
}

TEST_F(CheckPipelineCommand, AGuardedSplitHasEveryPropertyForAllFactors) {
    const std::map<std::string, json> rows = audited("split(x, GuardWithIf)", 0);
    EXPECT_EQ(rows.size(), 7);
    for (const auto &[property, row] : rows) {
        EXPECT_EQ(row.at("verdict"), "proved") << property;
        EXPECT_EQ(row.at("factors"), "all") << property;
    }
}

TEST_F(CheckPipelineCommand, APredicatedTailBreaksItsPromise) {
    const json row = audited("split(x, PredicateStores)", 1).at("each promise_clamped is true");
    ASSERT_EQ(row.at("verdict"), "refuted");
    const auto value = [&](const char *name) {
        return std::stoi(row.at("witness").at(name).get<std::string>());
    };
    EXPECT_NE(value("x.extent") % value("factor"), 0);
}

TEST_F(CheckPipelineCommand, ABlendUnderARoundedUpLoopRepeatsAnUpdate) {
    const std::map<std::string, json> rows = audited("split(x, ShiftInwardsAndBlend).split(xo, RoundUp)", 1);
    EXPECT_EQ(rows.at("an update visits each point once").at("verdict"), "refuted");
    EXPECT_EQ(rows.at("every point is visited").at("verdict"), "proved");
}

TEST_F(CheckPipelineCommand, WithTheEngineEachOfThoseSplitsIsProved) {
    for (const char *schedule :
         {"split(x, PredicateStores)", "split(x, ShiftInwardsAndBlend).split(xo, RoundUp)",
          "split(x, ShiftInwards).split(xo, PredicateLoads)", "fuse(x, y).split(t, RoundUpAndBlend)"}) {
        const std::map<std::string, json> rows = audited(schedule, 0, "verified");
        EXPECT_GE(rows.size(), 4) << schedule;
        for (const auto &[property, row] : rows) {
            EXPECT_EQ(row.at("verdict"), "proved") << schedule << ": " << property;
        }
    }
}

TEST_F(CheckPipelineCommand, AScheduleThatDoesNotExistIsBadInput) {
    expect_bad_input({"audit", "splits", "tile"}, "no schedule that Halide accepts matches 'tile'");
}

} // namespace
} // namespace boundsmith
