#include "rules/core/operator.h"
#include "test/tools/program.h"
#include "verifier/smt/answer_cache.h"

#include <pugixml.hpp>

#include <fstream>

namespace boundsmith {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

class Prove : public ProgramTest {
protected:
    // Puts a cvc5 on the PATH that gives one reply to every query.
    void fake_cvc5(const std::string &reply) {
        std::ofstream(folder / "cvc5")
            << "#!/bin/sh\n[ \"$1\" = --version ] && exit\ngrep check-sat | sed 's/.*/" << reply << "/'\n";
        std::filesystem::permissions(folder / "cvc5", std::filesystem::perms::owner_all);
        environment = {"PATH=" + folder.string() + ":/usr/bin:/bin"};
    }
};

TEST_F(Prove, ProvesEveryRuleAtEveryTypeAndThenRecallsThem) {
    // CI has just proved them all from cold, as the README's first command.
    if (const char *answers = std::getenv("BOUNDSMITH_TEST_CACHE")) {
        environment = {std::string("BOUNDSMITH_CACHE=") + answers};
    }
    const json cold = run_json({"prove"}, 0);
    EXPECT_EQ(cold["summary"]["proved"], cold["rows"].size());
    for (const char *verdict : {"refuted", "unknown", "vacuous"}) {
        EXPECT_EQ(cold["summary"][verdict], 0);
    }
    std::set<std::string> proved;
    for (const json &row : cold["rows"]) {
        for (const json &signature : row["signatures"]) {
            proved.insert(row["rule"].get<std::string>() + signature.get<std::string>());
        }
    }
    for (const Rule *rule : Rule::all()) {
        for (const Signature &signature : rule->signatures) {
            EXPECT_TRUE(proved.contains(rule->name + signature.name())) << rule->name << signature.name();
        }
    }
    const json warm = run_json({"prove"}, 0);
    EXPECT_EQ(warm["summary"]["solved"], 0);
    EXPECT_EQ(warm["summary"]["proved"], cold["summary"]["proved"]);
}

TEST_F(Prove, NamesTheAssumptionsOfEachProof) {
    const auto assumptions = [&](const std::string &rule, const std::string &type) {
        const json rows = run_json({"prove", rule, "--type", type}, 0)["rows"];
        EXPECT_EQ(rows.size(), 1);
        return rows[0]["assumptions"].get<std::set<std::string>>();
    };
    using Names = std::set<std::string>;
    EXPECT_EQ(assumptions("add", "uint32"), Names());
    EXPECT_EQ(assumptions("add", "int32"), Names({"affine-ends", "invariant-as-written"}));
    EXPECT_EQ(assumptions("add", "float32"), Names({"finite-floats", "floats-as-reals"}));
    EXPECT_EQ(assumptions("strict_add", "float64"), Names({"finite-floats", "rounding-increases"}));
    EXPECT_EQ(assumptions("end.times", "int32"), Names());
    EXPECT_EQ(assumptions("cast.of_a_magnitude", "uint32"), Names({"abs-of-ends"}));
    EXPECT_EQ(assumptions("cast.of_abs", "int32"), Names({"abs-of-ends", "affine-ends"}));
    EXPECT_EQ(assumptions("cast.assume_fit", "uint32"), Names({"affine-ends", "casts-fit"}));
    EXPECT_EQ(assumptions("fixed_read", "int32"), Names({"valid-host-copy"}));
}

TEST_F(Prove, PrintsATableAndWhatItAssumed) {
    const Finished finished = run({"prove", "saturating_???", "--type", "int8", "--jobs", "1"});
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(
        finished.out, testing::StartsWith("rule             i8\nsaturating_add   ok\nsaturating_sub   ok\n"));
    EXPECT_THAT(finished.out, HasSubstr("2 proved, 0 refuted, 0 unknown, 0 vacuous."));
    EXPECT_THAT(
        run({"prove", "sin"}).out,
        testing::AllOf(HasSubstr("Assumed: unit-waves. sin and cos lie between -1 and 1.\nEnforced: "
                                 "An index that rests on it is clamped to its buffer.\n    sin\n"),
                       HasSubstr("can still stray:\n"), HasSubstr("    own-promises: ")));
}

TEST_F(Prove, RunningOutOfResourcesIsUnknown) {
    const json result = run_json({"prove", "bits.or_of_one_sign", "--rlimit", "1000"}, 3);
    EXPECT_EQ(result["summary"]["proved"], 0);
    EXPECT_EQ(result["rows"][0]["verdict"], "unknown");
}

TEST_F(Prove, NoCacheNeitherReadsNorWrites) {
    run_json({"prove", "not", "--no-cache"}, 0);
    EXPECT_FALSE(std::filesystem::exists(folder / "cache"));
    const json first = run_json({"prove", "not", "--jobs", "1"}, 0);
    EXPECT_EQ(run_json({"prove", "not", "--jobs", "1", "--no-cache"}, 0)["summary"]["solved"],
              first["summary"]["solved"]);
}

TEST_F(Prove, ACacheThatWasCutShortLosesOnlyItsLastAnswer) {
    run_json({"prove", "not", "--jobs", "1"}, 0);
    const std::filesystem::path file = folder / "cache" / "answers-v1.txt";
    std::filesystem::resize_file(file, std::filesystem::file_size(file) - 2);
    EXPECT_EQ(run_json({"prove", "not", "--jobs", "1"}, 0)["summary"]["solved"], 1);
    EXPECT_EQ(run_json({"prove", "not", "--jobs", "1"}, 0)["summary"]["solved"], 0);
}

TEST_F(Prove, ACacheKeepsRunningOutOfResourcesButNotOutOfTime) {
    const std::string cubes =
        "(declare-const x Int) (declare-const y Int) (declare-const z Int)"
        "(assert (= (+ (* x x x) (* y y y) (* z z z)) 114))";
    const auto is_kept = [&](Effort effort) {
        EXPECT_EQ(AnswerCache(folder).answer(cubes, effort), Answer::unknown);
        AnswerCache later(folder);
        later.answer(cubes, effort);
        return later.recalled() == 1;
    };
    EXPECT_TRUE(is_kept({.resources = 1000, .milliseconds = 600'000}));
    EXPECT_FALSE(is_kept({.resources = 1'000'000'000, .milliseconds = 20}));
}

TEST_F(Prove, ACacheThatCannotBeWrittenIsSaidAndDoneWithout) {
    std::ofstream(folder / "cache") << "a file, not a folder";
    const Finished finished = run({"prove", "not"});
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.err, HasSubstr("answers will not be kept"));
}

TEST_F(Prove, ExportsQueriesThatAnotherSolverReads) {
    run_json({"prove", "add", "--type", "int64", "--export", (folder / "new" / "smt").string()}, 0);
    const Finished cvc5 =
        run_program({"cvc5", "-q", (folder / "new" / "smt" / "add-int64-int64-int64-range.smt2").string()});
    EXPECT_EQ(cvc5.out, "unsat\nsat\n");
}

TEST_F(Prove, Cvc5Agrees) {
    const json recheck = run_json({"prove", "saturating_sub", "--recheck", "cvc5"}, 0)["recheck"];
    EXPECT_GT(recheck["agreed"], 50);
    EXPECT_EQ(recheck["disagreed"], 0);
    EXPECT_EQ(recheck["undecided"], 0);
}

TEST_F(Prove, ADisagreementFailsAndARecheckThatDecidesNothingDoesNotPass) {
    fake_cvc5("sat");
    EXPECT_GT(run_json({"prove", "not", "--recheck", "cvc5"}, 1)["recheck"]["disagreed"], 0);
    fake_cvc5("unknown");
    EXPECT_EQ(run_json({"prove", "not", "--recheck", "cvc5"}, 3)["recheck"]["agreed"], 0);
}

TEST_F(Prove, EveryMutantIsRefutedOrShownSound) {
    for (const char *rule : {"add", "mul", "select", "end.plus", "overflow.wrap", "shift.left"}) {
        const json mutants = run_json({"prove", rule, "--type", "int8", "--mutants"}, 0)["mutants"];
        EXPECT_GE(mutants["refuted"], 4) << rule;
        EXPECT_EQ(mutants["refuted"].get<size_t>() + mutants["sound"].get<size_t>(), mutants["rows"].size())
            << rule;
    }
}

TEST_F(Prove, RefusesBadInput) {
    expect_bad_input({"prove", "shfit_left"}, "no rule matches 'shfit_left'; the nearest is 'shift_left'");
    expect_bad_input({"prove", "--type", "int128"}, "there are no rules for 'int128'");
    expect_bad_input({"prove", "sqrt", "--type", "int8"}, "applies to int8");
    expect_bad_input({"prove", "--jobs", "0"}, "--jobs");
    expect_bad_input({"prove", "--recheck", "yices"}, "--recheck");
    expect_bad_input({"prove", "--junit", (folder / "no" / "such.xml").string()}, "--junit: cannot write");
    expect_bad_input({"prove", "--export", "/dev/null/smt"}, "--export: cannot make the folder");
    expect_bad_input({"disprove"}, "disprove");
    environment = {"PATH=" + folder.string()};
    expect_bad_input({"prove", "--recheck", "cvc5"}, "cannot run cvc5");
}

class ProveDrafts : public ProgramTest {
protected:
    ProveDrafts() { program = BOUNDSMITH_WITH_DRAFTS; }

    json row_of(const std::string &draft, int status) const {
        return run_json({"prove", "draft." + draft}, status)["rows"].at(0);
    }
};

TEST_F(ProveDrafts, ARuleIsProvedByBeingRegistered) {
    EXPECT_EQ(row_of("sound", 0)["verdict"], "proved");
}

TEST_F(ProveDrafts, ARefutationHasASmallWitnessThatWasExecuted) {
    const json row = row_of("shift_left", 1);
    EXPECT_EQ(row["file"], "test/rules/draft_rules.cpp");
    const json &example = row["counterexample"];
    EXPECT_EQ(example["operands"][0]["value"], "-1");
    EXPECT_EQ(example["operands"][1]["interval"], json({{"min", "0"}, {"max", "1"}}));
    EXPECT_EQ(example["executed"], true);
    const int value = std::stoi(example["value"].get<std::string>());
    EXPECT_TRUE(value < std::stoi(example["claimed"]["min"].get<std::string>()) ||
                value > std::stoi(example["claimed"]["max"].get<std::string>()));

    const std::string text = run({"prove", "draft.shift_left"}).out;
    EXPECT_THAT(text, HasSubstr("test/rules/draft_rules.cpp:" + row["line"].dump() +
                                ": draft.shift_left at int32 is refuted\n"));
    EXPECT_THAT(text, HasSubstr("real value " + std::to_string(value) + " (executed by Halide's JIT)"));
}

TEST_F(ProveDrafts, TheManualsMendedShiftIsProved) {
    EXPECT_EQ(run_json({"prove", "draft.mended_shift"}, 0)["summary"]["proved"], 1);
}

TEST_F(ProveDrafts, FindsTheOneBadInputAtFullWidth) {
    EXPECT_EQ(row_of("needle", 1)["counterexample"]["operands"][0]["interval"]["max"],
              std::to_string(0x123456789abcdefULL));
}

TEST_F(ProveDrafts, EndsMayNotWrapTrapOrOverflow) {
    EXPECT_THAT(row_of("ends_that_wrap", 1)["counterexample"]["failure"].get<std::string>(),
                HasSubstr("outside the claimed"));
    const json empty_loop = row_of("traps_when_empty", 1)["counterexample"];
    EXPECT_EQ(empty_loop["failure"], "evaluating an end is undefined");
    EXPECT_EQ(empty_loop["value"], nullptr);
    EXPECT_EQ(row_of("product_that_overflows", 1)["counterexample"]["failure"],
              "an end applies mul where that is undefined");
}

TEST_F(ProveDrafts, AProofOfNothingIsVacuous) {
    EXPECT_EQ(row_of("vacuous", 3)["verdict"], "vacuous");
}

TEST_F(ProveDrafts, AProofMayNotRestOnItself) {
    EXPECT_THAT(row_of("circular", 3)["reason"].get<std::string>(), HasSubstr("relies on it in turn"));
}

TEST_F(ProveDrafts, AProofFallsWithTheRuleThatItTrusted) {
    const json result = run_json({"prove", "draft.trusting"}, 1);
    EXPECT_EQ(result["rows"][0]["verdict"], "refuted");
    EXPECT_THAT(result["rows"][0]["relies_on"].get<std::vector<std::string>>(), Contains("draft.bad_helper"));
    EXPECT_EQ(result["supporting"][0]["verdict"], "refuted");
}

TEST_F(ProveDrafts, ACallerMustMeetAPrecondition) {
    EXPECT_THAT(row_of("breaks_a_precondition", 1)["counterexample"]["failure"].get<std::string>(),
                HasSubstr("ideal.positive_quotient against its precondition"));
}

TEST_F(ProveDrafts, JunitCountsOnlyProofsAsPasses) {
    const std::string path = (folder / "report.xml").string();
    EXPECT_EQ(run({"prove", "draft.[svn]*", "--junit", path}).status, 1);
    pugi::xml_document report;
    ASSERT_TRUE(report.load_file(path.c_str()));
    const pugi::xml_node suite = report.child("testsuites").child("testsuite");
    EXPECT_EQ(suite.attribute("tests").as_int(), 4);
    EXPECT_EQ(suite.attribute("failures").as_int(), 2);
    EXPECT_EQ(suite.attribute("errors").as_int(), 1);
    EXPECT_THAT(suite.select_node("testcase[@classname='draft.needle']/failure").node().text().get(),
                HasSubstr("real value"));
}

} // namespace
} // namespace boundsmith
