// Whole pipelines, lowered with the engine, and then with one fault planted in the statement.
#include "src/ir/halide_version.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/pipelines/polynomial.h"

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
        return prove_pipeline(lowering, {.solver = {cache, check_resources}, .accepted = accepted});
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
            // Only a run can show that a value was not computed, and there is none here.
            EXPECT_TRUE(
                fault.is_refuted ? fault.witness.has_value() : fault.what.starts_with("each value of"))
                << fault.what << ": " << fault.reason;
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
    std::set<std::string> accepted;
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

TEST_F(ProvedPipelines, AProducersLoopOneShortIsNotProved) {
    const auto shorten = [](const Stmt &stmt) {
        const auto *loop = stmt.as<ir::For>();
        return loop == nullptr || loop->name != "f.s0.y"
                   ? Stmt()
                   : make_loop(loop->name, loop->min, extent_of(*loop) - 1, loop->for_type,
                               loop->partition_policy, loop->device_api, loop->body);
    };
    EXPECT_THAT(refuted_after(shorten),
                ElementsAre("each value of f that out reads was computed, and not overwritten"));
}

TEST_F(ProvedPipelines, AnAllocationThatShrinksInALaterPassIsRefuted) {
    struct Shrinker : ir::IRMutator {
        using IRMutator::visit;
        Stmt visit(const ir::Allocate *storage) override {
            std::vector<Expr> extents = storage->extents;
            extents.back() -= 1;
            return ir::Allocate::make(storage->name, storage->type, storage->memory_type, extents,
                                      storage->condition, storage->body);
        }
    };
    f(x, y) = x + y;
    out(x, y) = f(x, y) + f(x + 1, y + 1);
    f.compute_root().vectorize(x, 8);
    Lowering lowering = lowered(out);
    EXPECT_THAT(proof_of(lowering).faults, IsEmpty());
    lowering.flat = mutated(Shrinker(), lowering.flat);
    const std::vector<PipelineFault> faults = proof_of(lowering).faults;
    ASSERT_EQ(faults.size(), 1);
    EXPECT_EQ(faults[0].what, "each store to f lies inside its memory in the last statement");
}

TEST_F(ProvedPipelines, AFoldThatIsTooSmallIsNotProved) {
    struct Halver : ir::IRMutator {
        using IRMutator::visit;
        Expr visit(const ir::Mod *fold) override {
            return ir::is_const(fold->b, 4) ? fold->a % 2 : Expr(fold);
        }
    };
    f(x, y) = in(x, y);
    out(x, y) = f(x, y - 1) + f(x, y + 1);
    f.store_root().compute_at(out, y);
    Lowering lowering = lowered(out);
    lowering.folded = mutated(Halver(), lowering.folded);
    const PipelineProof proof = proof_of(lowering);
    EXPECT_EQ(proof.proved, proof.accesses);
    ASSERT_EQ(proof.faults.size(), 1);
    EXPECT_EQ(proof.faults[0].what, "each value of f that out reads was computed, and not overwritten");
}

TEST_F(ProvedPipelines, WindowsAreProvedWhicheverWayTheySlide) {
    f(x, y) = in(x, y);
    g(x, y) = f(x - 1, -y) + f(x + 1, 1 - y);
    out(x, y) = g(x, y / 2) + g(x, y / 2 + 1);
    f.store_root().compute_at(out, y);
    g.store_root().compute_at(out, y);
    EXPECT_EQ(proved(out).count(Topic::computed).proved, 5);
}

TEST_F(ProvedPipelines, SharedLoopsAndStorageOrdersAreProved) {
    f(x, y) = in(x, y);
    g(x, y) = in(x + 1, y) * 2;
    out(x, y) = f(x, y - 1) + g(x + 2, y + 1);
    f.compute_root().reorder_storage(y, x);
    g.compute_root().compute_with(f, y);
    out.tile(x, y, xo, t, xi, y, 8, 4).fuse(xo, t, t).parallel(t).vectorize(xi);
    PipelineProof proof = proved(out);
    EXPECT_EQ(proof.count(Topic::races).proved, 2);
    EXPECT_EQ(proof.count(Topic::flat).proved, proof.count(Topic::flat).goals);
}

TEST_F(ProvedPipelines, AScanFromUndefIsProvedIfItHasAStart) {
    const Halide::RDom r(1, 99);
    const auto scan = [&](bool has_a_start) {
        Func sums("sums");
        Func copy("copy");
        sums(x) = Halide::undef<int>();
        sums(has_a_start ? 0 : 1) = 0;
        sums(r) = sums(r - 1) + in(r, 0);
        copy(x) = sums(clamp(x, 1, 99));
        sums.compute_root();
        return proof_of(lowered(copy)).faults;
    };
    EXPECT_THAT(scan(true), IsEmpty());
    EXPECT_EQ(scan(false).size(), 1);
}

TEST_F(ProvedPipelines, AConditionOfBitOperatorsOnBoolsChoosesItsArm) {
    const auto faults_with = [&](const Expr &is_outside) {
        const Halide::RDom r(0, 10);
        Func tens("tens");
        Func copy("copy");
        tens(x) = Halide::undef<int>();
        tens(r) = r;
        copy(x) = select(is_outside, -1, tens(x));
        tens.compute_root();
        return proof_of(lowered(copy)).faults.size();
    };
    for (const int last : {9, 10}) {
        for (const Expr &is_outside :
             {!((x >= 0) & (x <= last)), (x < 0) | (x > last), (x >= 0) ^ (x <= last)}) {
            EXPECT_EQ(faults_with(is_outside), last - 9) << is_outside;
        }
    }
}

TEST_F(ProvedPipelines, AnIndexThatUpdatesChooseIsProvedByInduction) {
    const Halide::RDom r(0, 10);
    f(x) = 0;
    f(x) = select(in(x, r) > 0, r, f(x));
    g(x) = x;
    out(x) = g(f(x));
    f.compute_root();
    g.compute_root();
    proved(out);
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

TEST_F(ProvedPipelines, ASpecializationThatFailsNeedNotFillItsOutput) {
    out(x, y) = in(x, y);
    out.specialize(p == 1).vectorize(x, 4);
    out.specialize_fail("p must be 1");
    proved(out);
}

TEST_F(ProvedPipelines, ThreeFusedLoopsAreProved) {
    out(x, y, t) = x + y + t;
    out.fuse(y, t, xo).fuse(x, xo, xo).parallel(xo, 8);
    proved(out);
}

TEST_F(ProvedPipelines, StridesAndDilationsThatAreParamsAreProved) {
    const Halide::Param<int> dilation("dilation");
    const Halide::RDom r(0, 3);
    out(x, y) += in(y, x * p + r * dilation);
    out.update().unroll(r).unroll(x, 2, TailStrategy::GuardWithIf);
    proved(out);
}

TEST_F(ProvedPipelines, HoistedStorageWithStridesOfItsOwnIsProved) {
    f(x, y) = x + y;
    out(x, y) = f(x, y) + f(x + 1, y + 1);
    out.tile(x, y, xi, t, 8, 8, TailStrategy::GuardWithIf);
    f.compute_at(out, x).hoist_storage(out, y);
    const PipelineProof proof = proved(out);
    const GoalCount flat = proof.topics.at(static_cast<size_t>(Topic::flat));
    EXPECT_EQ(flat.proved, flat.goals);
}

TEST_F(ProvedPipelines, RegionsThatAreComputedInFloatsAreProved) {
    const Halide::Param<float> scale("scale");
    const Halide::RDom r(0, 4);
    const Expr source = Halide::cast<int>(Halide::strict_float(Halide::floor((x + 0.5F) * scale)));
    f(x, y) = Halide::sum(in(x, y + r));
    out(x, y) = f(Halide::clamp(source, 0, 4000), y);
    out.split(x, xo, xi, 8);
    f.compute_at(out, xo);
    EXPECT_THAT(proved(out).assumptions, Contains("finite-floats"));
}

TEST_F(ProvedPipelines, APromiseThatLostItsGuardIsRefutedThoughNothingStrays) {
    f(x) = x;
    out(x, y) = f(x % 4 + y % 2);
    f.compute_root().split(x, xo, xi, 4, TailStrategy::GuardWithIf);
    struct Unguard : ir::IRMutator {
        using IRMutator::visit;
        Stmt visit(const ir::IfThenElse *test) override {
            return ir::Call::as_tag(test->condition) != nullptr ? test->then_case : IRMutator::visit(test);
        }
        Stmt visit(const ir::Realize *storage) override {
            return ir::Realize::make(storage->name, storage->types, storage->memory_type, {{0, 8}},
                                     storage->condition, mutate(storage->body));
        }
    };
    Lowering lowering = lowered(out);
    lowering.folded = mutated(Unguard(), lowering.folded);
    const PipelineProof proof = proof_of(lowering);
    EXPECT_EQ(proof.proved, proof.accesses);
    ASSERT_TRUE(proof.is_refuted());
    EXPECT_EQ(proof.faults.front().what, "each promise_clamped in an index of f is true");
}

TEST_F(ProvedPipelines, EachAssumptionIsNamedWhereItIsUsed) {
    f(x) = clamp(in(x, 0), 0, 9);
    g(x) = x;
    out(x) = g(f(x)) + g(unsafe_promise_clamped(in(x, 1), 0, 9));
    f.compute_root();
    g.compute_root();
    accepted = {in.name()};
    EXPECT_THAT(proved(out).assumptions, testing::IsSupersetOf({"no-overflow", "user-promises"}));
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

TEST(Polynomials, AQuotientAndItsRestMakeTheDividend) {
    TermGraph graph;
    Polynomials polynomials(graph);
    const Num row = graph.variable("row", types::integer);
    const Num min = graph.variable("min", types::integer);
    const Num max = graph.variable("max", types::integer);
    const Num stride = (max - min + 1) * 2;
    const Num index = (row + 3) * max * 2 - min * (row * 2 + 6) + row * 2 + 11 - min;
    const auto [quotient, rest] = polynomials.of(index.term()).divided_by(polynomials.of(stride.term()));
    EXPECT_TRUE(quotient == polynomials.of((row + 3).term()));
    EXPECT_TRUE(rest == polynomials.of((5 - min).term()));
    AnswerCache cache;
    const Cond differs = quotient.value(graph) * stride + rest.value(graph) != index;
    EXPECT_EQ(search(graph, differs, cache, check_resources, {}).answer, Answer::unsat);
}

} // namespace
} // namespace boundsmith
