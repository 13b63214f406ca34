// `check --pipeline` and `audit splits`.
#include "src/ir/halide_version.h"
#include "test/tools/program.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class CheckPipelineCommand : public ProgramTest {
protected:
    static std::vector<std::string>
    checking(const std::string &engine, const std::string &script, const std::string &target = "host") {
        const std::string start =
            "import halide as hl\n"
            "x, xo, xi = (hl.Var(name) for name in ('x', 'xo', 'xi'))\n"
            "a, b, c, out = (hl.Func(name) for name in ('a', 'b', 'c', 'out'))\n"
            "a[x] = x\n"
            "a.compute_root()\n";
        return {
            "check",
            "--pipeline",
            "--engine",
            engine,
            "--",
            BOUNDSMITH_PYTHON,
            "-c",
            start + script + "\nout.compile_to_module(out.infer_arguments(), 'pipeline', hl.Target('" +
                target + "'))"};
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

    // What the run that refutes the first fault showed.
    std::string
    shown_of(const std::string &func, const std::string &script, const std::string &target = "host") const {
        const json fault =
            run_json(checking("stock", script, target), 1).at("pipelines").at(0).at("faults").at(0);
        EXPECT_EQ(fault.at("verdict"), "refuted") << fault;
        EXPECT_THAT(fault.at("func"), testing::StartsWith(func));
        return fault.at("confirmed");
    }

    static std::vector<std::string> assuming(const std::string &names, std::vector<std::string> words) {
        words.insert(words.begin() + 2, {"--assume", names});
        return words;
    }

    static std::string with_image(const std::string &type, const std::string &script) {
        return "image = hl.ImageParam(hl." + type + ", 1, 'image')\n" + script;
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

TEST_F(CheckPipelineCommand, ABoundThatOverflowsAtSizesInUseIsRefuted) {
    const std::string script = "out[x] = a[x * (65536 - x) // 1048576]";
    EXPECT_THAT(shown_of("a", script), HasSubstr("an access"));
    // Here the index itself never overflows.
    expect_all_proved("verified", script + "; out.bound(x, 0, 65536)");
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

TEST_F(CheckPipelineCommand, AFloatDividedByAParamOfZeroIsTried) {
    const json fault = only_fault(
        "stock", "n = hl.Param(hl.Int(32), 'n', 1); n.set_range(0, 4)\n"
                 "out[x] = a[hl.i32(hl.f32(x % 8) / hl.f32(n))]");
    EXPECT_EQ(fault.at("witness").at("n"), "0");
}

TEST_F(CheckPipelineCommand, AWitnessRunsWithTheStridesThatItNeeds) {
    EXPECT_THAT(
        shown_of("image", "image = hl.ImageParam(hl.Int(32), 1, 'image'); image.dim(0).set_stride(-3)\n"
                          "out[x] = image[(x % 27 - 7) << (x % 2)]"),
        HasSubstr("outside its buffer"));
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
    if (halide_version() == "19.0.0") {
        GTEST_SKIP() << "Halide 19 refuses an update of a Func that has no definition";
    }
    // Halide's main has mended it.
    if (halide_version() < "22") {
        EXPECT_EQ(only_fault("stock", update).at("pass"), "bounds_inference");
    }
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

TEST_F(CheckPipelineCommand, AnUndefinedOperationGivesAnyValue) {
    for (const auto &[type, index] :
         {std::pair("Float(32)", "hl.min(hl.i32(hl.max(image[x], 0.0)), 255)"),
          {"Int(32)", "hl.min(hl.max(image[x], 0) + hl.max(image[x + 1], 0), 255)"}}) {
        const std::string script = with_image(type, std::string("out[x] = a[") + index + "]");
        EXPECT_THAT(shown_of("a", script), testing::Not(testing::IsEmpty())) << index;
        expect_all_proved("stock", with_image(type, "out[x] = a[hl.clamp(hl.i32(image[x] * 3), 0, 255)]"));
    }
}

TEST_F(CheckPipelineCommand, AnUnchosenArmThatIsUndefinedExcusesNothing) {
    EXPECT_THAT(
        shown_of("a", "word, place = hl.Param(hl.UInt(32), 'word'), hl.u32(x % 64)\n"
                      "bit = hl.i32(hl.u8(hl.select(place < 32, word >> place, word >> (place - 32))) % 2)\n"
                      "out[x] = a[(x % 16 - 8) << bit]"),
        HasSubstr("outside its allocation"));
}

TEST_F(CheckPipelineCommand, AFuncsValueBoundsAreNotBelieved) {
    const std::string script =
        with_image("Int(8)", "b[x] = hl.i32(image[x]) << (x % 2); b.compute_root(); out[x] = a[b[x]]");
    EXPECT_EQ(only_fault("stock", script).at("pass"), "compute_function_value_bounds");
    expect_all_proved("verified", script);
}

TEST_F(CheckPipelineCommand, AValueThatWasNeverComputedIsRefutedOnlyWhereItIsChosen) {
    const std::string start =
        "r = hl.RDom([(0, 5)]); b[x] = hl.undef(hl.Int(32)); b[r.x] = r.x; b.compute_root()\n";
    EXPECT_THAT(
        shown_of("b", start + "out[x] = hl.select(x < 6, b[hl.max(x, 0)], 0)"), HasSubstr("never computed"));
    expect_all_proved("stock", start + "out[x] = hl.select(x < 5, b[hl.max(x, 0)], 0)");
}

TEST_F(CheckPipelineCommand, AScatterRacesInThreadsAndInLanesUnlessItIsAtomic) {
    const std::string start = with_image(
        "UInt(8)", "r = hl.RDom([(0, 64)]); b[x] = 0; b[hl.i32(image[r.x])] += 1\n"
                   "out[x] = b[x]; b.compute_root().update()");
    for (const char *loop : {".parallel(r.x)", ".vectorize(r.x, 4)"}) {
        EXPECT_THAT(shown_of("b", start + ".allow_race_conditions()" + loop), HasSubstr("has a race"))
            << loop;
    }
    expect_all_proved("stock", start + ".atomic().parallel(r.x)");
}

TEST_F(CheckPipelineCommand, ACheckThatNeverPassesIsAFinding) {
    for (const char *schedule :
         {"b.compute_root().bound_extent(x, 128)", "b.compute_root().bound(x, 0, 255)"}) {
        const std::string script =
            with_image("UInt(8)", std::string("b[x] = x; out[x] = b[hl.i32(image[x])]\n") + schedule);
        for (const char *target : {"host", "host-no_asserts"}) {
            EXPECT_THAT(shown_of("b", script, target), HasSubstr("the pipeline stops")) << schedule;
        }
    }
}

TEST_F(CheckPipelineCommand, ACheckThatOnlyAnEmptyOutputPassesIsAFinding) {
    EXPECT_THAT(
        shown_of("a", "out[x] = a[x] + a[x + 1]; a.bound_extent(x, 1)"), HasSubstr("the pipeline stops"));
}

TEST_F(CheckPipelineCommand, TheRemainderOfAGreatFloatIsNotTakenToBeExact) {
    const std::string script = "out[x] = a[hl.i32(hl.f32(image[x]) % 156.75)]";
    EXPECT_NE(run(checking("stock", with_image("Int(32)", script))).status, 0);
    expect_all_proved("stock", with_image("UInt(8)", script));
}

TEST_F(CheckPipelineCommand, APromiseIsProvedOrRefutedOrLeftToTheUser) {
    expect_all_proved("stock", "out[x] = a[hl.unsafe_promise_clamped(x % 10, 0, 9)]");
    EXPECT_THAT(shown_of("a", "out[x] = a[hl.unsafe_promise_clamped(x % 11, 0, 9)]"), HasSubstr("a(10)"));
    const std::vector<std::string> on_an_input =
        checking("stock", with_image("Int(32)", "out[x] = a[hl.unsafe_promise_clamped(image[x], 0, 9)]"));
    const json condition = run_json(on_an_input, 3).at("pipelines").at(0).at("conditions").at(0);
    EXPECT_EQ(condition.at("name"), "image");
    run_json(assuming("image", on_an_input), 0);
    const Finished misspelt = run(assuming("imgae", on_an_input));
    EXPECT_EQ(misspelt.status, 3);
    EXPECT_THAT(misspelt.err, HasSubstr("--assume imgae names no condition"));
}

TEST_F(CheckPipelineCommand, UnderNoAssertsEachCheckIsAConditionOnTheCaller) {
    const std::vector<std::string> unchecked =
        checking("stock", with_image("Int(32)", "out[x] = image[x + 1]"), "host-no_asserts");
    EXPECT_THAT(run(unchecked).err, HasSubstr("image covers the region that is accessed"));
    run_json(assuming("image", unchecked), 3);
    run_json(assuming("image,out", unchecked), 0);
    run_json(assuming("no-asserts", unchecked), 0);
}

TEST_F(CheckPipelineCommand, AFloatIndexIsProvedUpToABillion) {
    const json result =
        run_json(checking("stock", with_image("Int(32)", "out[x] = image[hl.i32(hl.floor(x * 1.5))]")), 0);
    EXPECT_EQ(result.at("pipelines").at(0).at("coordinates_up_to"), 1'000'000'000);
}

TEST_F(CheckPipelineCommand, WhatMayNotHaveBeenSeenIsNeverAPass) {
    const std::string lowered =
        "import glob, os, subprocess\nb[x] = x; b.compile_to_module([], 'first')\nout[x] = a[x]\n";
    const Finished lost = run(checking(
        "stock", lowered + "os.remove(glob.glob(os.environ['BOUNDSMITH_RECORDER'] + '/*.lowering')[0])"));
    EXPECT_EQ(lost.status, 3);
    EXPECT_THAT(lost.err, HasSubstr("lost 1 record"));
    const Finished left = run(checking("stock", lowered + "subprocess.Popen(['sleep', '12'])"));
    EXPECT_EQ(left.status, 3);
    EXPECT_THAT(left.err, HasSubstr("left a process running"));
}

TEST_F(CheckPipelineCommand, TheVerifierAgreesWithRunsOnASeededSlice) {
    const Finished finished = run({"fuzz", "verifier", "--cases", "12", "--json"});
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    const json result = json::parse(finished.out);
    expect_as_published(result, "verifier");
    std::map<std::string, int> totals;
    for (const json &group : result.at("groups")) {
        for (const char *count : {"proved", "refuted", "runs"}) {
            totals[count] += group.at(count).get<int>();
        }
    }
    EXPECT_GE(totals["proved"], 3);
    EXPECT_GE(totals["refuted"], 2);
    EXPECT_GT(totals["runs"], 10);
}

// In the first, a tail reads beyond the region of a memoized Func. In the second, an index is loaded from a
// stage that Halide skips. In the third, stock has one wrong bound for an index, and so clamps to neither.
// In the fourth, the engine knows the value of an index unless an input is a NaN.
TEST_F(CheckPipelineCommand, TheVerifierAndTheSanitizerAgreeOnWhatIsGarbage) {
    for (const auto &[number, verdict] :
         {std::pair("149", "proved"), {"1561", "refuted"}, {"3599", "proved"}, {"4192", "proved"}}) {
        const Finished finished =
            run({"fuzz", "verifier", "--seed", "19", "--first", number, "--cases", "1", "--json"});
        EXPECT_EQ(finished.status, 0) << finished.out;
        const json result = json::parse(finished.out);
        EXPECT_THAT(
            result.at("groups"),
            testing::Contains(testing::Truly([&](const json &group) { return group.at(verdict) == 1; })))
            << number;
    }
}

// In the first, an extern stage asks for more input than the witness has. The second needs too much memory.
TEST_F(CheckPipelineCommand, AWitnessThatCannotBeRunAsItIsStillRefutes) {
    for (const auto &[number, runs] : {std::pair("387", 1), {"318", 0}}) {
        const json groups =
            json::parse(
                run({"fuzz", "verifier", "--seed", "19", "--first", number, "--cases", "1", "--json"}).out)
                .at("groups");
        const json &group = groups.at(std::stoul(number) % 4);
        EXPECT_EQ(group.at("refuted"), 1) << number;
        EXPECT_EQ(group.at("runs"), runs) << number;
    }
}

// The promise reaches the index only by way of a float, in the bounds of a window.
TEST_F(CheckPipelineCommand, AFalsePromiseIsFollowedThroughAnyOperation) {
    EXPECT_THAT(shown_of("", with_image("Int(32)", R"(
b[x] = image[hl.i32(hl.u8(x + 200))]
c[x] = b[hl.clamp(hl.i32(hl.ceil(hl.f32(x + 4))), 2, 12)]
out[x] = c[x]
c.compute_root().split(x, xo, xi, 2, hl.TailStrategy.PredicateStores)
b.compute_at(c, xi).store_root().split(x, xo, xi, 4, hl.TailStrategy.PredicateStores)
)")),
                HasSubstr("on a false promise"));
}

TEST_F(CheckPipelineCommand, ARingBufferThatStockMishandlesIsNotProved) {
    const std::string script = R"(
b[x] = x * 3
out[x] = b[x] + b[2 * x]
b.compute_at(out, x).hoist_storage_root().ring_buffer(3).async_()
)";
    const Finished stock = run(checking("stock", script));
    EXPECT_THAT(stock.status, testing::AnyOf(1, 3));
    EXPECT_THAT(stock.err, HasSubstr("though its region changes size"));
    expect_all_proved("verified", script);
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
