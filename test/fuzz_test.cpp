// The parts of the fuzzer that need no worker.
#include "fuzz/cases/case_file.h"
#include "fuzz/generate/expressions.h"
#include "fuzz/generate/pipelines.h"
#include "fuzz/judge/reference.h"
#include "fuzz/judge/sweep.h"
#include "verifier/probes.h"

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

// The sweep must pass the exact hull of the values, and fail anything narrower.
bool sweeps_as_the_meaning_says(const Probe &probe, Sampler &sampler) {
    Tape tape;
    const Tape::Slot result = tape.add(probe.on_variables());
    const std::vector<NamedType> operands = probe.operands();
    for (const NamedType &operand : operands) {
        tape[tape.variable(operand.name)] = {sampler.number(operand.type)};
    }
    const NamedType &moved = operands[sampler.below(operands.size())];
    const Tape::Slot slot = tape.variable(moved.name);
    const Num centre = tape[slot].value;
    if (!moved.type.is_integer() || !probe.signature.result.is_integer() || !tape.run()) {
        return false;
    }
    const Range over = Range{centre - 3, centre + 3}.within(limits(moved.type));
    Range hull = Range::of(tape[result].value);
    size_t defined = 0;
    for (Num value = over.lo; (value <= over.hi).is_true(); value = value + 1) {
        tape[slot].value = value;
        if (tape.run()) {
            defined++;
            hull = boundsmith::hull(hull, Range::of(tape[result].value));
        }
    }
    const Swept swept = sweep(tape, slot, over, result, hull);
    if (swept.checks == 0) {
        return false;
    }
    SCOPED_TRACE(probe.name + probe.signature.name() + " around " + centre.to_string());
    EXPECT_EQ(swept.checks, defined);
    EXPECT_FALSE(swept.escape);
    if (!hull.is_single().is_true()) {
        EXPECT_TRUE(sweep(tape, slot, over, result, {hull.lo + 1, hull.hi}).escape);
        EXPECT_TRUE(sweep(tape, slot, over, result, {hull.lo, hull.hi - 1}).escape);
    }
    return true;
}

TEST(FuzzSweep, AgreesWithTheMeanings) {
    Sampler sampler(1);
    std::set<std::string> swept;
    for (const Probe &probe : probes()) {
        for (int i = 0; i < 60 && !HasFailure(); i++) {
            if (sweeps_as_the_meaning_says(probe, sampler)) {
                swept.insert(probe.name);
            }
        }
    }
    EXPECT_GE(swept.size(), 36U);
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
