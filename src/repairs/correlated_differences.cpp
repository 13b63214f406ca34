#include "src/repairs/correlated_differences.h"

#include "src/ir/halide_version.h"
#include "src/ranges/solver.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// The lets for the extents of storage that will be bounded over a loop.
class BoundedExtents : public ir::IRVisitor {
public:
    std::map<std::string, std::vector<Expr>> values;

private:
    using IRVisitor::visit;

    void visit(const ir::LetStmt *let) override {
        if (depth_ > 0 && let->value.type() == Halide::Int(32) &&
            let->name.find(".extent_realized") != std::string::npos) {
            values[let->name].push_back(let->value);
        }
        let->body.accept(this);
    }
    void visit(const ir::HoistedStorage *hoisted) override {
        const ir::ScopedValue<int> inside(depth_, depth_ + 1);
        hoisted->body.accept(this);
    }
    void visit(const ir::For *loop) override {
        const ir::ScopedValue<int> inside(depth_, depth_ + (ir::is_gpu(loop->for_type) ? 1 : 0));
        loop->body.accept(this);
    }
    void visit(const ir::Provide * /*write*/) override {}
    void visit(const ir::Store * /*write*/) override {}

    int depth_ = 0;
};

class Redefiner : public ir::IRMutator {
public:
    std::map<std::string, Expr> values;

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *let) override {
        const auto value = values.find(let->name);
        return value == values.end()
                   ? IRMutator::visit(let)
                   : ir::LetStmt::make(let->name, value->second, mutate(let->body));
    }
};

} // namespace

Stmt with_differences_cancelled(const Stmt &stmt, const std::function<Stmt(const Stmt &)> &cancel) {
    // NOLINTNEXTLINE(misc-const-correctness): the solver sets `has_declined`.
    SolvingPass safely(stmt, SolvingPass::Results::safe_to_emit);
    Stmt safe = cancel(stmt);
    BoundedExtents kept;
    if (safely.has_declined) {
        safe.accept(&kept);
    }
    if (kept.values.empty()) {
        return safe;
    }
    SolvingPass ideally(stmt, SolvingPass::Results::ideal);
    BoundedExtents cancelled;
    cancel(stmt).accept(&cancelled);
    Redefiner redefiner;
    for (const auto &[name, values] : cancelled.values) {
        if (values.size() > 1 || ir::equal(values.front(), kept.values.at(name).front())) {
            continue;
        }
        const Expr whole = ir::substitute_in_all_lets(values.front());
        if (!ideally.overflows().may_overflow(whole)) {
            redefiner.values[name] = values.front();
        } else if (const std::optional<Overflows::Exact> exact = ideally.overflows().exactly(whole)) {
            redefiner.values[name] =
                ir::common_subexpression_elimination(Halide::saturating_cast<int32_t>(exact->value));
        }
    }
    return mutated(redefiner, safe);
}

} // namespace boundsmith
