// boundsmith.toml, baselines and budgets.
#include "test/tools/project_test.h"

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string as_windows_saves(const std::string &text) {
    return "\xEF\xBB\xBF\r\n" + Halide::Internal::replace_all(text, "\n", "\r\n\r\n");
}

class ProjectFiles : public ProjectTest {
protected:
    ProjectFiles() { save(false_promise); }

    void set(const std::string &text) const { write_file(folder / "boundsmith.toml", text); }
};

TEST_F(ProjectFiles, AProofUnderLimitsSaysSoAndFlagsOverrideThem) {
    set(as_windows_saves("# Ours are small.\nmax-size = 500\n"));
    std::filesystem::create_directories(folder / "deep/down");
    std::filesystem::current_path(folder / "deep/down");
    const Finished limited = run(checking());
    EXPECT_EQ(limited.status, 0) << limited.err;
    EXPECT_THAT(limited.err, HasSubstr("sizes up to 500"));
    EXPECT_EQ(run(checking({"--max-size", "2000"})).status, 1);
}

TEST_F(ProjectFiles, AParamKeepsToItsRange) {
    save("p = hl.Param(hl.Int(32), 'radius')\n"
         "a[x] = x\n"
         "out[x] = a[hl.unsafe_promise_clamped(p, 0, 32)]\n"
         "a.compute_root()\n");
    set("[params]\nradius = [0, 32]\n");
    EXPECT_EQ(run_json(checking(), 0).at("limits"), json{"radius in [0, 32]"});
    set("[params]\nradius = [0, 33]\n");
    EXPECT_EQ(run(checking()).status, 1);
}

TEST_F(ProjectFiles, AConditionCanBeAccepted) {
    save(read_file(BOUNDSMITH_TESTS "/../examples/promise.py"));
    EXPECT_EQ(findings_with(3).at(0).at("kind"), "caller-condition");
    set("assume = ['codes']\n");
    EXPECT_EQ(findings_with(0), json::array());
}

TEST_F(ProjectFiles, ASuppressionCoversOnlyWhatItNames) {
    set("[[suppress]]\nfile = 'bl*.py'\nreason = 'Our <rows> are \"short\"'\n");
    const json finding = findings_with(0).at(0);
    EXPECT_EQ(finding.at("state"), "suppressed");
    EXPECT_EQ(finding.at("reason"), "Our <rows> are \"short\"");
    set("[[suppress]]\nfile = 'bl*.py'\nkind = 'race'\nreason = 'Benign'\n");
    EXPECT_EQ(findings_with(1).at(0).at("state"), "new");
}

TEST_F(ProjectFiles, ABadSettingIsRefusedWithItsLine) {
    for (const auto &[text, message] : std::map<std::string, std::string>{
             {"max_size = 5", "there is no key 'max_size'"},
             {"max-size = 0", "max-size must be a whole number"},
             {"max-size = '5'", "max-size must be a whole number"},
             {"budget = 'soon'", "budget must be a time"},
             {"memory = 4", "memory must be an amount"},
             {"assume = 'codes'", "assume must be a list"},
             {"params.p = [3, 1]", "the range of p must be two numbers in order"},
             {"[[suppress]]\nkind = 'race'", "a suppression needs a reason"},
             {"suppress = [{kind = 'racy', reason = 'x'}]", "kind must be one of"},
             {"format = 2", "format must be 1"},
             {"max-size = = 5", ""}}) {
        set(as_windows_saves(text));
        expect_bad_input(checking(), "boundsmith.toml:2: " + message);
    }
}

TEST_F(ProjectFiles, ABaselineSurvivesMovedLinesAndNewNumbers) {
    const std::string unnamed = "a, out = hl.Func(), hl.Func()\n" + false_promise;
    save(unnamed);
    EXPECT_EQ(run(checking({"--write-baseline", "known.json"})).status, 0);
    write_file("known.json", as_windows_saves(read_file("known.json")));
    save("others = [hl.Func() for _ in range(9)]\n\n" + unnamed);
    EXPECT_EQ(findings_with(0, {"--baseline", "known.json"}).at(0).at("state"), "in the baseline");
}

TEST_F(ProjectFiles, ABaselineFailsOnlyNewFindingsAndReportsStaleOnes) {
    run(checking({"--write-baseline", "known.json"}));
    set("baseline = 'known.json'");
    const json known = findings_with(0).at(0).at("fingerprint");

    save("b[x] = x\nb.compute_root()\nc = hl.Func('c')\nc[x] = b[hl.unsafe_promise_clamped(x, 0, 5)]\n"
         "c.compile_to_module([], 'second')\n" +
         false_promise);
    std::map<std::string, std::string> states;
    for (const json &finding : findings_with(1)) {
        states[finding.at("pipeline")] = finding.at("state");
    }
    EXPECT_EQ(states, (decltype(states){{"pipeline", "in the baseline"}, {"second", "new"}}));

    save("out[x] = x");
    EXPECT_THAT(run_json(checking(), 0).at("stale"), testing::Contains(known));
}

TEST_F(ProjectFiles, ABaselineThatCannotBeReadIsRefusedAndKept) {
    for (const auto &[text, message] : std::map<std::string, std::string>{
             {"", "must be JSON"},
             {"<<<<<<< HEAD\n{}", "line 1"},
             {"[1]", "is no baseline"},
             {R"({"format": 2, "baseline": []})", "has format 2"}}) {
        write_file("known.json", text);
        expect_bad_input(checking({"--baseline", "known.json"}), message);
        expect_bad_input(checking({"--write-baseline", "known.json"}), message);
        EXPECT_EQ(read_file("known.json"), text);
    }
}

class Budgets : public ProjectTest {
protected:
    // A first pipeline is compiled, and then the program does this.
    json unfinished_after(const std::string &python, const std::vector<std::string> &options) const {
        save("import os, signal, time\nb[x] = x\nb.compile_to_module([], 'first')\n" + python);
        const json result = run_json(checking(options), 3);
        EXPECT_EQ(result.at("complete"), false);
        EXPECT_EQ(result.at("findings").back().at("kind"), "unfinished");
        return result;
    }
};

TEST_F(Budgets, TheEndOfOneGivesAReportAndNoBaseline) {
    const json result =
        unfinished_after("time.sleep(600)", {"--budget", "1s", "--write-baseline", "known.json"});
    EXPECT_THAT(result.at("findings").back().at("summary"), HasSubstr("the budget of 1 s ended"));
    EXPECT_FALSE(std::filesystem::exists("known.json"));
}

TEST_F(Budgets, ASignalGivesAReportThatNothingSuppresses) {
    write_file("boundsmith.toml", "[[suppress]]\nfunc = '*'\nreason = 'Everything'\n");
    for (const std::string name : {"SIGTERM", "SIGINT"}) {
        const json result =
            unfinished_after("os.kill(os.getppid(), signal." + name + "); time.sleep(600)", {});
        EXPECT_EQ(result.at("pipelines").size(), 1);
    }
}

TEST_F(Budgets, ALimitOnMemoryIsNeverAPass) {
    save("out[x] = x");
    EXPECT_THAT(findings_with(3, {"--memory", "1M"}).back().dump(), HasSubstr("memory"));
    EXPECT_EQ(run(checking({"--memory", "64G", "--budget", "1h30m"})).status, 0);
}

TEST_F(Budgets, ATimeOutLeavesNoProcess) {
    const Finished finished =
        run({"check", "--timeout", "1", "--", "sh", "-c", "(setsid sleep 600 & echo $! >left; wait) & wait"});
    EXPECT_THAT(finished.err, HasSubstr("time limit"));
    EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(std::stoi(read_file("left")))));
}

} // namespace
} // namespace boundsmith
