// Nodes of a Halide that is newer than this release.
#include "rules/core/operator.h"
#include "src/bounds/expr_bounds.h"
#include "src/boxes/box_walker.h"
#include "src/ir/halide_version.h"
#include "src/ir/unknown.h"
#include "verifier/pipelines/pipeline_proof.h"
#include "verifier/statements/interpreter.h"

#include <gmock/gmock.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;
using testing::HasSubstr;

constexpr auto new_kind = static_cast<ir::IRNodeType>(99);

// Halide's visitors have no method for these, so each shows them a node of another kind with the same child.
struct NewStatement final : ir::BaseStmtNode {
    explicit NewStatement(const Stmt &body)
        : BaseStmtNode(new_kind), shown(ir::HoistedStorage::make("new", body)) {}
    void accept(ir::IRVisitor *visitor) const override { shown.accept(visitor); }
    Stmt mutate_stmt(ir::IRMutator * /*mutator*/) const override { return this; }

    Stmt shown;
};

struct NewExpression final : ir::BaseExprNode {
    explicit NewExpression(const Expr &child)
        : BaseExprNode(new_kind), shown(ir::Cast::make(child.type(), child)) {
        type = child.type();
    }
    void accept(ir::IRVisitor *visitor) const override { shown.accept(visitor); }
    Expr mutate_expr(ir::IRMutator * /*mutator*/) const override { return this; }

    Expr shown;
};

Expr new_intrinsic(const Expr &operand) {
    return ir::Call::make(Halide::Int(32), "spin_bits", {operand}, ir::Call::PureIntrinsic);
}

Expr read_of_f(const Expr &index) {
    return ir::Call::make(Halide::Int(32), "f", {index}, ir::Call::Halide);
}

Stmt store_of(const Expr &value) {
    return ir::Provide::make("out", {value}, {0}, ir::const_true());
}

Box box_of_f(const Stmt &stmt) {
    const ir::FuncValueBounds no_values;
    return find_boxes(stmt, {true, false, "f", IntervalScope::empty_scope(), no_values})["f"];
}

Lowering lowering_of(const Stmt &stmt) {
    return {"out", Halide::get_host_target(), stmt, stmt, stmt, stmt, ir::Evaluate::make(0)};
}

TEST(Unknown, EachIntrinsicOfThisHalideHasARuleOrIsListedAsHavingNone) {
    std::set<std::string> ruled;
    for (const Operator *op : Operator::all()) {
        ruled.insert(op->definition.syntax.name);
    }
    std::string without;
    for (int op = 0; op < ir::Call::IntrinsicOpCount; op++) {
        const std::string name = ir::Call::get_intrinsic_name(static_cast<ir::Call::IntrinsicOp>(op));
        const bool is_listed = std::ranges::count(intrinsics_without_a_rule(), name) > 0;
        EXPECT_NE(ruled.contains(name), is_listed)
            << name << " needs a rule, or else a place in src/ir/unknown.cpp";
        without += ruled.contains(name) ? "" : " " + name;
    }
    std::cout << "With no rule in Halide " << halide_version() << ":" << without << "\n";
}

TEST(Unknown, TheEngineGivesItNoBoundThoughItsOperandIsConstant) {
    const ir::FuncValueBounds no_values;
    for (const Expr &unknown : {new_intrinsic(3), Expr(new NewExpression(3))}) {
        EXPECT_TRUE(
            boundsmith::bounds_of_expr_in_scope(unknown, IntervalScope::empty_scope(), no_values, false)
                .is_everything());
    }
}

TEST(Unknown, TheEngineFindsTheReadsInsideIt) {
    for (const Expr &unknown : {new_intrinsic(read_of_f(7)), Expr(new NewExpression(read_of_f(7)))}) {
        const Box box = box_of_f(store_of(unknown));
        ASSERT_EQ(box.size(), 1);
        EXPECT_TRUE(ir::is_const(box[0].max, 7));
    }
    const Box box = box_of_f(new NewStatement(store_of(read_of_f(7))));
    ASSERT_EQ(box.size(), 1);
    EXPECT_TRUE(box[0].is_everything());
}

TEST(Unknown, AProofOrARunThatMeetsItIsUndecidedAndNamesIt) {
    const std::vector<std::pair<Stmt, std::string>> cases{
        {store_of(new_intrinsic(1)), "the intrinsic spin_bits"},
        {ir::Evaluate::make(new_intrinsic(1)), "the intrinsic spin_bits"},
        {store_of(new NewExpression(1)), "the expression 'int32(1)' (kind 99)"},
        {new NewStatement(store_of(1)), "the statement 'hoisted_storage"}};
    for (const auto &[stmt, name] : cases) {
        AnswerCache cache;
        const PipelineProof proof = prove_pipeline(lowering_of(stmt), {.solver = {cache, check_resources}});
        ASSERT_EQ(proof.faults.size(), 1) << name;
        EXPECT_FALSE(proof.faults[0].is_refuted);
        EXPECT_THAT(proof.faults[0].reason, HasSubstr(name));
        const Lowering lowering = lowering_of(stmt);
        EXPECT_THAT(
            [&] { change_by_sliding(lowering, {}); }, testing::ThrowsMessage<HasNoMeaning>(HasSubstr(name)));
        EXPECT_THAT(first_unknown_in(ir::Block::make(store_of(0), stmt)), HasSubstr(name));
    }
    EXPECT_EQ(first_unknown_in(store_of(Halide::likely(read_of_f(1)))), "");
}

} // namespace
} // namespace boundsmith
