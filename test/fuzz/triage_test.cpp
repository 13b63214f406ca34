// Whose fault a failure is, with made-up engines.
#include "fuzz/campaign/beside_stock.h"
#include "fuzz/campaign/store.h"
#include "fuzz/campaign/triage.h"
#include "verifier/support/files.h"

#include <gmock/gmock.h>

namespace boundsmith::fuzz {
namespace {

using Engine = std::function<Outcome(const PipelineCase &)>;

const PipelineCase &sample() {
    static const auto pipeline = std::get<PipelineCase>(
        case_from_text(R"j({"format": 1, "pipeline": {
        "funcs": [{"name": "f1", "dimensions": 1, "values": ["x % 3"]},
                  {"name": "f2", "dimensions": 1, "values": ["f1(x) + f1(x + 1)"]}],
        "schedule": ["f2 split x v1 v2 4 GuardWithIf", "f1 compute_at f2 v1", "f1 store_root"],
        "runs": [{"region": [[0, 8]]}, {"region": [[1, 9]]}]}})j")
            .tried);
    return pipeline;
}

Outcome passes(const PipelineCase &pipeline) {
    Outcome outcome{.checks = pipeline.runs.size()};
    for (size_t i = 0; i < pipeline.runs.size(); i++) {
        outcome.passed_runs.push_back(i);
    }
    return outcome;
}

Engine always(const Outcome &outcome) {
    return [=](const PipelineCase &) { return outcome; };
}

Engine lowering_in(double seconds) {
    return [=](const PipelineCase &pipeline) {
        Outcome outcome = passes(pipeline);
        outcome.lowering_seconds = seconds;
        return outcome;
    };
}

const Outcome stray{.symptom = Symptom::stray_access, .detail = "far", .checks = 1};
const Outcome unbounded{Symptom::not_compiled, "unbounded", "Error: unbounded"};

class FakeEngines : public Examiner {
public:
    FakeEngines(Engine verified, Engine stock) : verified_(std::move(verified)), stock_(std::move(stock)) {}

    std::string explanation;
    int stock_calls = 0;

    std::vector<Outcome>
    judge(const std::vector<Case> &cases, const Setting &setting, Reply * /*seen*/) override {
        std::vector<Outcome> outcomes;
        for (const Case &one : cases) {
            stock_calls += setting.stock ? 1 : 0;
            outcomes.push_back((setting.stock ? stock_ : verified_)(std::get<PipelineCase>(one)));
        }
        return outcomes;
    }

    Reply ask_about(Request request, const Case &tried) override {
        if (request.kind == Request::Kind::time_lowering) {
            return {judge({tried}, {request.stock}, nullptr)};
        }
        return {.outcomes = {Outcome()}, .text = explanation};
    }

    void retire() override {}

    Outcome verdict(const std::string &target = "host") {
        return judge_beside_stock(*this, {sample()}, {false, target}).at(0);
    }

    Finding shrunk(const std::string &target = "host") {
        Finding finding{{}, {sample(), "verified", target}, verdict(target)};
        Triage triage(*this, *this);
        const Attribution attribution = triage.attribute(finding);
        return triage.shrunk(finding, attribution);
    }

private:
    Engine verified_;
    Engine stock_;
};

TEST(FuzzTriage, WhatStockPassesIsOursWhicheverPassDoesTheHarm) {
    FakeEngines engines(always(stray), passes);
    engines.explanation = "sliding window";
    const Finding finding = engines.shrunk();
    EXPECT_EQ(finding.cause.id(), "verified/sliding window");
    EXPECT_TRUE(finding.file.stock_passes);
}

TEST(FuzzTriage, AnAssumptionExcusesOnlyWhatStockFailsToo) {
    Outcome assumed = stray;
    assumed.assumption = "some-assumption";
    EXPECT_EQ(FakeEngines(always(assumed), passes).shrunk().cause.id(), "verified/some-assumption");
    const Finding shared = FakeEngines(always(assumed), always(assumed)).shrunk();
    EXPECT_EQ(shared.cause.id(), "assumption/some-assumption");
    EXPECT_FALSE(shared.file.stock_passes);
    EXPECT_EQ(FakeEngines(always(stray), always(stray)).shrunk().cause.owner, "halide");
}

TEST(FuzzTriage, WhatStockPassesOnlyNowAndThenIsNotOurs) {
    int calls = 0;
    const auto fickle = [&](const PipelineCase &pipeline) {
        return ++calls % 2 == 1 ? passes(pipeline) : stray;
    };
    EXPECT_EQ(FakeEngines(always(stray), fickle).shrunk().cause.owner, "halide");
}

TEST(FuzzTriage, ShrinksOnlyToWhatStockStillPasses) {
    for (const Outcome &otherwise : {stray, unbounded}) {
        const auto stock = [&](const PipelineCase &pipeline) {
            return pipeline.funcs.size() > 1 ? passes(pipeline) : otherwise;
        };
        const Finding finding = FakeEngines(always(stray), stock).shrunk();
        EXPECT_EQ(finding.cause.owner, "verified");
        EXPECT_EQ(std::get<PipelineCase>(finding.file.tried).funcs.size(), 2U);
        EXPECT_THAT(std::get<PipelineCase>(finding.file.tried).schedule, testing::IsEmpty());
    }
}

TEST(FuzzTriage, StockIsNotAskedAboutWhatTheEnginePasses) {
    FakeEngines engines(lowering_in(0.2), lowering_in(0.01));
    EXPECT_EQ(engines.verdict().symptom, Symptom::none);
    EXPECT_EQ(engines.stock_calls, 0);
}

TEST(FuzzTriage, ARefusalIsAFindingIfStockIsRightAndNothingMayWrap) {
    const Finding finding = FakeEngines(always(unbounded), passes).shrunk();
    EXPECT_EQ(finding.outcome.symptom, Symptom::refused);
    EXPECT_TRUE(finding.file.stock_passes && finding.is_confirmed);
    EXPECT_FALSE(FakeEngines(always(unbounded), always(stray)).verdict().is_finding());
    EXPECT_FALSE(FakeEngines(always(unbounded), always(unbounded)).verdict().is_finding());
    Outcome wrapping = unbounded;
    wrapping.is_for_wrapping = true;
    EXPECT_FALSE(FakeEngines(always(wrapping), passes).verdict().is_finding());
    EXPECT_TRUE(is_refusal_for_wrapping("in an unbounded way\nboundsmith: f is accessed\n  This may wrap."));
    EXPECT_FALSE(
        is_refusal_for_wrapping("in an unbounded way\nboundsmith: f is accessed\n  Its value is not known"));
}

TEST(FuzzTriage, OneRejectedRunIsAFindingUnlessBoundsOverflow) {
    const auto rejecting = [](const std::string &error) {
        return always({.checks = 1, .passed_runs = {0}, .rejections = {{1, error}}});
    };
    const Outcome outcome = FakeEngines(rejecting("in1 is accessed at 9"), passes).verdict();
    EXPECT_EQ(outcome.symptom, Symptom::rejected);
    EXPECT_EQ(outcome.run, 1U);
    EXPECT_FALSE(FakeEngines(rejecting("too small"), rejecting("too small")).verdict().is_finding());
    EXPECT_FALSE(FakeEngines(rejecting("Error: boundsmith: the bounds of f overflow int32"), passes)
                     .verdict()
                     .is_finding());
    EXPECT_TRUE(FakeEngines(rejecting("the size would overflow"), passes).verdict().is_finding());
}

TEST(FuzzTriage, ACompileThatOnlyStockManagesIsOurs) {
    const Outcome error{Symptom::internal_error, "no int64"};
    const Finding finding = FakeEngines(always(error), always({})).shrunk("compile-metal");
    EXPECT_EQ(finding.cause.id(), "verified/compile-metal: no int64");
    EXPECT_EQ(std::get<PipelineCase>(finding.file.tried).funcs.size(), 1U);
    EXPECT_FALSE(FakeEngines(always(error), always(error)).verdict("compile-metal").is_finding());
}

TEST(FuzzTriage, ALoweringIsSlowPastThreeTimesStocksEveryTime) {
    const Finding finding = FakeEngines(lowering_in(1), lowering_in(0.3)).shrunk();
    EXPECT_EQ(finding.outcome.symptom, Symptom::slow_lowering);
    EXPECT_EQ(finding.cause.owner, "verified");
    EXPECT_FALSE(FakeEngines(lowering_in(1), lowering_in(0.4)).verdict().is_finding());
    int calls = 0;
    const auto slow_at_first = [&](const PipelineCase &pipeline) {
        return lowering_in(++calls <= 2 ? 5 : 0.1)(pipeline);
    };
    EXPECT_FALSE(FakeEngines(slow_at_first, lowering_in(0.1)).verdict().is_finding());
    const Engine hangs =
        always({.symptom = Symptom::hang, .gist = "hang while lowering", .lowering_seconds = 30});
    EXPECT_FALSE(FakeEngines(hangs, lowering_in(11)).verdict().is_finding());
    EXPECT_EQ(FakeEngines(hangs, lowering_in(0.1)).verdict().symptom, Symptom::slow_lowering);
    EXPECT_EQ(FakeEngines(hangs, hangs).shrunk().cause.owner, "halide");
}

TEST(FuzzStore, ACaseThatStockPassesIsNotDisplacedByAnother) {
    const TemporaryFolder folder;
    Store store(folder.path(), Store::Use::write);
    const Cause cause{"verified", "boxes"};
    store.keep({cause, {.tried = sample(), .stock_passes = true}, stray}, 0);
    store.keep_shrunk({cause, {sample()}, stray, true, true}, cause, "a signature", 1);
    ASSERT_EQ(store.findings().size(), 1U);
    EXPECT_TRUE(store.findings().front().finding.file.stock_passes);
}

} // namespace
} // namespace boundsmith::fuzz
