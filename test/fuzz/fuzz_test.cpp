// The parts of the fuzzer that need no worker.
#include "fuzz/cases/case_file.h"
#include "fuzz/cases/directives.h"
#include "fuzz/generate/expressions.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/generate/shrinks.h"
#include "fuzz/oracle/reference.h"
#include "fuzz/oracle/tape.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace boundsmith::fuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FuzzCases, ReadBackAsTheyWereWritten) {
    EXPECT_TRUE(rc::check([] {
        const std::string text = to_text({*rc::gen::noShrink(expressions())});
        RC_ASSERT(to_text(case_from_text(text)) == text);
    }));
    for (uint64_t number = 0; number < 200; number++) {
        const std::string text = to_text({pipeline_numbered(1, number, number % 2 == 0, {})});
        ASSERT_EQ(to_text(case_from_text(text)), text);
    }
}

TEST(FuzzCases, DependOnlyOnTheirSeedAndNumber) {
    const auto text = [](uint64_t seed, uint64_t number) {
        return to_text({pipeline_numbered(seed, number, false, {})}) +
               to_text({expression_numbered(seed, number, {})});
    };
    const std::string first = text(7, 3);
    EXPECT_NE(text(7, 4), first);
    EXPECT_NE(text(8, 3), first);
    EXPECT_EQ(text(7, 3), first);
}

TEST(FuzzCases, LeanToWhatIsUnreached) {
    const auto count = [](const Focus &focus) {
        std::pair<int, int> found;
        for (uint64_t number = 0; number < 400; number++) {
            found.first +=
                to_text({pipeline_numbered(1, number, false, focus)}).find(" rename ") != std::string::npos
                    ? 1
                    : 0;
            found.second +=
                to_text({expression_numbered(1, number, focus)}).find("lerp") != std::string::npos ? 1 : 0;
        }
        return found;
    };
    const auto [renames, lerps] = count({});
    const auto [more_renames, more_lerps] = count({"rename", "lerp"});
    EXPECT_GT(more_renames, renames * 3 / 2);
    EXPECT_GT(more_lerps, lerps * 3 / 2);
}

TEST(FuzzCases, HaveEveryFeature) {
    std::set<std::string> missing = all_features(false);
    for (uint64_t number = 0; number < 1500 && !missing.empty(); number++) {
        for (const std::string &feature : features_of(pipeline_numbered(3, number, false, missing))) {
            missing.erase(feature);
        }
    }
    EXPECT_THAT(missing, testing::IsEmpty());
}

TEST(FuzzCases, ToCompileForAGpuMostlyHaveNoWideType) {
    int wide = 0;
    for (uint64_t number = 0; number < 200; number++) {
        const std::string text = to_text({pipeline_to_compile(1, number, true, {})});
        wide += text.find("int64") != std::string::npos || text.find("float64") != std::string::npos ? 1 : 0;
    }
    EXPECT_LT(wide, 30);
}

TEST(FuzzCases, KeepAtomicOnlyWhereOrderDoesNotMatter) {
    const auto kept = [](const char *value) {
        const std::string text = fmt::format(
            R"j({{"format": 1, "pipeline": {{"runs": [{{"region": [[0, 4]]}}],
            "funcs": [{{"name": "f1", "dimensions": 1, "values": ["x"]}}, {{"name": "f2", "dimensions": 1, "values": ["0"],
                       "updates": [{{"site": ["x"], "values": ["{}"], "domain": [["0", "8"]]}}]}}],
            "schedule": ["f2:0 atomic"]}}}})j",
            value);
        return !pruned(std::get<PipelineCase>(case_from_text(text).tried)).schedule.empty();
    };
    EXPECT_TRUE(kept("f2(x) + rx"));
    EXPECT_FALSE(kept("f1(x) + rx"));
    EXPECT_FALSE(kept("rx"));
}

TEST(FuzzCases, HaveNoUndefinedBehaviour) {
    for (uint64_t number = 0; number < 300; number++) {
        const PipelineCase pipeline = pipeline_numbered(2, number, false, {});
        try {
            Reference(pipeline).trial_of(pipeline.runs.front());
        } catch (const Unjudgeable &reason) {
            ASSERT_THAT(reason.what(), testing::Not(HasSubstr("undefined"))) << to_text({pipeline});
        }
    }
}

TEST(FuzzTape, AgreesWithTheEvaluator) {
    EXPECT_TRUE(rc::check([] {
        const ExpressionCase tried = *expressions();
        Evaluator evaluator;
        tried.problem.bind(evaluator, tried.values);
        Tape tape;
        const Tape::Slot result = tape.add(tried.problem.expr);
        for (const auto &[name, slot] : tape.variables()) {
            tape[slot] = {tried.values.at(name)};
        }
        RC_PRE(tape.run());
        RC_ASSERT((tape[result].value == evaluator.evaluate(tried.problem.expr).lanes.at(0)).is_true());
    }));
}

std::vector<std::optional<uint64_t>> right_values(const std::string &fields) {
    const auto pipeline =
        std::get<PipelineCase>(case_from_text(R"({"format": 1, "pipeline": {)" + fields + "}}").tried);
    return Reference(pipeline).trial_of(pipeline.runs.front()).outputs.front().expected;
}

TEST(FuzzReference, RunsScansAndScattersInOrder) {
    EXPECT_THAT(
        right_values(
            R"j("runs": [{"region": [[-1, 6]]}], "funcs": [{"name": "f1", "dimensions": 1, "values": ["x + 2"],
        "updates": [{"site": ["rx"], "values": ["f1(rx - 1) + f1(rx)"], "domain": [["0", "4"]], "where": "rx != 2"},
                    {"site": ["rx / 2"], "values": ["f1(rx / 2) * 2"], "domain": [["1", "3"]]}]}])j"),
        ElementsAre(1, 6, 24, 4, 9, 6));
}

TEST(FuzzReference, KnowsAFloatOnlyWhenItIsStrict) {
    const std::string rest = R"j("runs": [{"region": [[1, 1]]}],
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["int32((float32(x) + 16777216.0f) - 16777216.0f)"]}])j";
    EXPECT_THAT(right_values(rest), ElementsAre(std::nullopt));
    EXPECT_THAT(right_values(R"("strict_float": true,)" + rest), ElementsAre(0));
}

TEST(FuzzReference, RefusesARunThatOverflows) {
    EXPECT_THROW(right_values(R"j("runs": [{"region": [[0, 3]]}],
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["x * 2000000000"]}])j"),
                 Unjudgeable);
}

// Of a table that is read at an index made from `value`, in which p1 is the float `param`.
std::vector<std::optional<uint64_t>>
looked_up(const std::string &index, const std::string &value, const std::string &param = "0.0f",
          bool strict = false) {
    return right_values(fmt::format(
        R"j("strict_float": {}, "params": [{{"name": "p1", "type": "float32"}}],
        "runs": [{{"region": [[0, 2]], "params": {{"p1": "{}"}}}}],
        "funcs": [{{"name": "f1", "dimensions": 1, "values": ["{}"]}}, {{"name": "f2", "dimensions": 1, "values": ["x + 100"]}},
                  {{"name": "f3", "dimensions": 1, "values": ["f2({})"]}}])j",
        strict, param, value, index));
}

TEST(FuzzReference, AllowsAValueWithNoMeaningOnlyBeneathAClamp) {
    for (const char *value :
         {"unsafe_promise_clamped(5*x, 0, 1)", "int32(shift_left((uint8)0, uint8(8*x)))",
          "int32((uint8)extract_bits((uint32)0, 32*x))"}) {
        EXPECT_THAT(looked_up("max(min(f1(x), 9), 0)", value), ElementsAre(100, std::nullopt)) << value;
        for (const char *index : {"f1(x)", "min(f1(x), 9)", "max(f1(x), 0)", "max(min(f1(x), 9) + 1, 0)"}) {
            EXPECT_THROW(looked_up(index, value), Unjudgeable) << index << " of " << value;
        }
    }
    for (const char *param : {"inff", "nanf", "3000000000.0f"}) {
        EXPECT_THAT(
            looked_up("max(min(f1(x), 9), 0)", "int32(p1)", param, true), testing::Each(std::nullopt));
        EXPECT_THROW(looked_up("f1(x)", "int32(p1)", param, true), Unjudgeable);
    }
}

TEST(FuzzReference, KnowsATestForASpecialFloatOnlyWhenItIsStrict) {
    const std::string test = "select(abs(p1) > 5.0f, 1, select(p1 != p1, 2, 3))";
    EXPECT_THAT(looked_up("f1(x)", test, "-inff", true), testing::Each(101));
    EXPECT_THAT(looked_up("f1(x)", test, "nanf", true), testing::Each(102));
    EXPECT_THAT(looked_up("f1(x)", test, "nanf"), testing::Each(std::nullopt));
}

TEST(FuzzReference, ReadsAroundAParamAtALimit) {
    EXPECT_THAT(right_values(R"j("params": [{"name": "p1", "type": "int32"}],
        "runs": [{"region": [[0, 2]], "params": {"p1": "-2147483648"}}],
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["x % 7"]},
                  {"name": "f2", "dimensions": 1, "values": ["f1(x) + f1(x + p1)"]}])j"),
                ElementsAre(5, 7));
}

// A pipeline in C that should fill its output with sevens, by way of a scratch buffer of 8 values.
harness::Verdict verdict_on(uint32_t seed, int written, int read) {
    const auto call = [&](void **arguments) {
        const auto *out = static_cast<halide_buffer_t *>(arguments[0]);
        if (out->host != nullptr) {
            auto *scratch = static_cast<volatile int32_t *>(harness::allocate<void>(nullptr, 32));
            scratch[0] = 7;
            scratch[written] = 7;
            *reinterpret_cast<int32_t *>(out->host) = scratch[read];
            harness::release<void>(nullptr, const_cast<int32_t *>(scratch));
        }
        return 0;
    };
    return harness::run(
               {call, 16, nullptr}, {{}, {}, {{halide_type_of<int32_t>(), {7}}}, {{0, 1}}, seed, false})
        .verdict;
}

TEST(FuzzHarness, TasksTakeTurnsAndADeadlockIsAnError) {
    static halide_semaphore_t ready;
    static std::string order;
    const auto status_with = [](int produced) {
        const harness::Session session(0, 16);
        order.clear();
        harness::Tasks::set(&ready, 0);
        halide_semaphore_acquire_t needed{&ready, 1};
        std::array<halide_parallel_task_t, 2> tasks{};
        tasks[0].fn = [](void *, int, int, uint8_t *, void *) {
            order += 'c';
            return 0;
        };
        tasks[0].semaphores = &needed;
        tasks[0].num_semaphores = 1;
        tasks[0].extent = 2;
        tasks[1].fn = [](void *, int, int, uint8_t *, void *) {
            order += 'p';
            harness::Tasks::raise(&ready, 1);
            return 0;
        };
        tasks[1].extent = produced;
        return harness::Tasks::run_all(nullptr, 2, tasks.data(), nullptr);
    };
    EXPECT_NE(status_with(1), 0);
    EXPECT_EQ(order, "pc");
    EXPECT_EQ(status_with(2), 0);
    EXPECT_EQ(order, "ppcc");
}

TEST(FuzzHarness, OnlyAHugeAllocationIsThePipelinesFault) {
    const auto detail_for = [](size_t size) {
        const auto call = [&](void **arguments) {
            const bool is_query = static_cast<halide_buffer_t *>(arguments[0])->host == nullptr;
            return is_query || harness::allocate<void>(nullptr, size) != nullptr ? 0 : -11;
        };
        return harness::run(
                   {call, 16, nullptr}, {{}, {}, {{halide_type_of<int32_t>(), {7}}}, {{0, 1}}, 0, false})
            .detail;
    };
    EXPECT_EQ(detail_for(size_t{1} << 23), harness::too_costly);
    EXPECT_EQ(detail_for(size_t{1} << 30), "error -11");
}

TEST(FuzzHarness, SeesEachKindOfStrayAccess) {
    using harness::Verdict;
    for (const uint32_t seed : {0U, 1U}) {
        const bool guards_start = seed == 1;
        EXPECT_EQ(verdict_on(seed, 7, 7), Verdict::passed);
        EXPECT_EQ(verdict_on(seed, 0, 3), Verdict::wrong_value);
        EXPECT_EQ(verdict_on(seed, 8, 0), Verdict::stray_access);
        EXPECT_EQ(verdict_on(seed, -1, 0), Verdict::stray_access);
        EXPECT_EQ(verdict_on(seed, 0, 8), guards_start ? Verdict::wrong_value : Verdict::stray_access);
        EXPECT_EQ(verdict_on(seed, 0, -1), guards_start ? Verdict::stray_access : Verdict::wrong_value);
    }
}

} // namespace
} // namespace boundsmith::fuzz
