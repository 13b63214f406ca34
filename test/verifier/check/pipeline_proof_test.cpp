// Whole pipelines, lowered with the engine, and then with one fault planted in the statement.
#include "src/ir/halide_version.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/statements/product_lemmas.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Func;
using Halide::TailStrategy;
using ir::Stmt;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ProvedPipelines : public testing::Test {
protected:
    static Lowering lowered(Func output) {
        const Halide::Target target = Halide::get_host_target();
        LoweringRecorder recorder(boundsmith_watch);
        return recorder.take(
            output.name(), output.compile_to_module(output.infer_arguments(), "pipeline", target));
    }

    PipelineProof proof_of(const Lowering &lowering) {
        return prove_pipeline(lowering, {{cache, check_resources}});
    }

    PipelineProof proved(const Func &output) {
        PipelineProof proof = proof_of(lowered(output));
        EXPECT_GT(proof.accesses, 0);
        EXPECT_EQ(proof.proved, proof.accesses);
        for (const PipelineFault &fault : proof.faults) {
            ADD_FAILURE() << fault.what << ": " << fault.reason;
        }
        return proof;
    }

    // The refutations of a guarded blur, once `plant` has replaced each statement for which it gives one.
    std::vector<std::string> refuted_after(const std::function<Stmt(const Stmt &)> &plant) {
        struct Planter : ir::IRMutator {
            std::function<Stmt(const Stmt &)> plant;

            using IRMutator::mutate;
            Stmt mutate(const Stmt &stmt) override {
                const Stmt whole = IRMutator::mutate(stmt);
                const Stmt planted = whole.defined() ? plant(whole) : whole;
                return planted.defined() ? planted : whole;
            }
        } planter;
        planter.plant = plant;
        f(x, y) = in(x - 1, y) + in(x + 1, y);
        out(x, y) = f(x, y - 1) + f(x, y + 1);
        f.compute_root();
        out.split(x, xo, xi, 8, TailStrategy::GuardWithIf);
        Lowering lowering = lowered(out);
        lowering.checked = lowering.folded = mutated(planter, lowering.folded);
        std::vector<std::string> refuted;
        for (const PipelineFault &fault : proof_of(lowering).faults) {
            EXPECT_TRUE(fault.is_refuted && fault.witness) << fault.what << ": " << fault.reason;
            refuted.push_back(fault.what);
        }
        return refuted;
    }

    static std::function<Stmt(const Stmt &)> without_checks(const std::string &error) {
        return [=](const Stmt &stmt) {
            const auto *check = stmt.as<ir::AssertStmt>();
            const auto *message = check != nullptr ? check->message.as<ir::Call>() : nullptr;
            return message != nullptr && message->name == error ? ir::Evaluate::make(0) : Stmt();
        };
    }

    AnswerCache cache;
    Halide::Var x{"x"}, y{"y"}, xo{"xo"}, xi{"xi"}, t{"t"};
    Halide::ImageParam in{Halide::Int(32), 2, "in"};
    Halide::Param<int> p{"p"};
    Func f{ir::Function("f")}, g{ir::Function("g")}, out{ir::Function("out")};
};

TEST_F(ProvedPipelines, NothingIsRefutedWhenNothingIsPlanted) {
    EXPECT_THAT(refuted_after([](const Stmt &) { return Stmt(); }), IsEmpty());
}

TEST_F(ProvedPipelines, AnAllocationOneShortIsRefuted) {
    const auto shorten = [](const Stmt &stmt) {
        const auto *storage = stmt.as<ir::Realize>();
        if (storage == nullptr) {
            return Stmt();
        }
        Halide::Region bounds = storage->bounds;
        bounds[1].extent -= 1;
        return ir::Realize::make(
            storage->name, storage->types, storage->memory_type, bounds, storage->condition, storage->body);
    };
    EXPECT_THAT(
        refuted_after(shorten), ElementsAre("each store to f lies inside its allocation in dimension 1"));
}

TEST_F(ProvedPipelines, ADroppedGuardIsRefuted) {
    const auto unguard = [](const Stmt &stmt) {
        const auto *test = stmt.as<ir::IfThenElse>();
        return test != nullptr && ir::Call::as_tag(test->condition) != nullptr ? test->then_case : Stmt();
    };
    EXPECT_THAT(refuted_after(unguard), Contains("each store to out lies inside its buffer in dimension 0"));
}

TEST_F(ProvedPipelines, ADroppedCheckOfTheRequiredRegionIsRefuted) {
    EXPECT_THAT(refuted_after(without_checks("halide_error_access_out_of_bounds")),
                Contains(HasSubstr("lies inside its buffer")));
}

TEST_F(ProvedPipelines, ADroppedCheckOfASpanIsRefuted) {
    EXPECT_THAT(refuted_after(without_checks("halide_error_buffer_allocation_too_large")),
                Contains("dimension 1 of out spans no more than the target allows"));
}

TEST_F(ProvedPipelines, ADroppedCheckOfTheElementsIsRefuted) {
    EXPECT_THAT(refuted_after(without_checks("halide_error_buffer_extents_too_large")),
                Contains("out has no more elements than the target allows"));
}

TEST_F(ProvedPipelines, ABoundsQueryThatAsksForTooLittleIsRefuted) {
    const auto shorten = [&](const Stmt &stmt) {
        const auto *test = stmt.as<ir::IfThenElse>();
        const Expr extent = ir::Variable::make(Halide::Int(32), in.name() + ".extent.0.proposed");
        return test != nullptr && test->then_case.as<ir::Evaluate>() != nullptr
                   ? ir::substitute(in.name() + ".extent.0.proposed", extent - 1, stmt)
                   : Stmt();
    };
    EXPECT_THAT(refuted_after(shorten),
                ElementsAre(HasSubstr("the answer to a bounds query passes the check on Input")));
}

TEST_F(ProvedPipelines, UpdatesPredicatesAndSpecializationsAreProved) {
    Halide::RDom r(0, p);
    r.where(r < 10);
    f(x) = {0, 1};
    f(clamp(in(r, 0), 0, 255)) = {f(r)[1], r};
    out(x) = f(x)[0] + select(p > 3, f(x + 1)[1], 0);
    f.compute_root().align_bounds(x, 4);
    out.bound(x, 0, 100).specialize(p > 3).vectorize(x, 8);
    EXPECT_THAT(proved(out).assumptions, ElementsAre("no-overflow"));
}

TEST_F(ProvedPipelines, FusedLoopsAndAnUnknownFactorAreProved) {
    f(x, y) = in(x, y);
    out(x, y) = f(x, y) + f(x + 1, y);
    f.compute_root().fuse(x, y, t);
    out.split(x, xo, xi, p, TailStrategy::GuardWithIf);
    proved(out);
}

TEST_F(ProvedPipelines, AFoldedWindowIsProved) {
    f(x, y) = in(x, y);
    out(x, y) = f(x, y - 1) + f(x, y + 1);
    f.store_root().compute_at(out, y);
    proved(out);
}

TEST_F(ProvedPipelines, EachAssumptionIsNamedWhereItIsUsed) {
    f(x) = clamp(in(x, 0), 0, 9);
    g(x) = x;
    out(x) = g(f(x)) + g(unsafe_promise_clamped(in(x, 1), 0, 9));
    f.compute_root();
    g.compute_root();
    EXPECT_THAT(proved(out).assumptions, ElementsAre("no-overflow", "user-promises", "value-summaries"));
}

TEST_F(ProvedPipelines, AnExternStageIsTrustedByName) {
    g(x) = x;
    f.define_extern("elsewhere", {g}, Halide::Int(32), {x});
    out(x) = f(x) + f(x + 1);
    g.compute_root();
    f.compute_root();
    EXPECT_THAT(proved(out).assumptions, Contains("extern-stages"));
}

TEST_F(ProvedPipelines, AnExtentThatCanOverflowGivesTheSafeRangeOfItsParam) {
    f(x) = x;
    out(x) = f(x) + f(x + p);
    f.compute_root();
    const std::vector<OverflowRange> overflows = proved(out).overflows;
    ASSERT_EQ(overflows.size(), 1);
    EXPECT_EQ(overflows[0].func + " " + overflows[0].param, "f p");
    // At the lower end the extent is 4096 - p. At the upper, the region ends at 4096 + 4096 + p.
    const Range safe = overflows[0].safe.value_or(Range{0, 0});
    EXPECT_EQ(safe.lo.to_string(), std::to_string(-(INT32_MAX - 4096)));
    EXPECT_EQ(safe.hi.to_string(), std::to_string(INT32_MAX - 8192));
}

TEST_F(ProvedPipelines, AParamWithADeclaredRangeOverflowsNothing) {
    p.set_range(-1000, 1000);
    f(x) = x;
    out(x) = f(x) + f(x + p);
    f.compute_root();
    EXPECT_THAT(proved(out).overflows, IsEmpty());
}

TEST(ProductLemmas, AreTheorems) {
    TermGraph graph;
    AnswerCache cache;
    const Num a = graph.variable("a", types::integer);
    const Num b = graph.variable("b", types::integer);
    const Num factor = graph.variable("factor", types::integer);
    const auto can_fail = [&](Cond lemma) {
        return search(graph, !lemma, cache, check_resources, {}).answer;
    };
    EXPECT_EQ(can_fail(quotient_lemma(a, b)), Answer::unsat);
    EXPECT_EQ(can_fail(multiples_lemma(factor, a, a * factor, b, b * factor)), Answer::unsat);
    EXPECT_EQ(can_fail(multiples_lemma(factor, a, a * factor, b, b * factor + 1)), Answer::sat);
}

} // namespace
} // namespace boundsmith
