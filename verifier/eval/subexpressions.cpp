#include "verifier/eval/subexpressions.h"

#include "rules/operators.h"
#include "src/ir/halide_version.h"
#include "src/ir/operation.h"

#include <set>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class NodeRewriter : public ir::IRMutator {
public:
    explicit NodeRewriter(std::function<Expr(const Expr &)> rewrite) : rewrite_(std::move(rewrite)) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return rewrite_(IRMutator::mutate(expr)); }

private:
    std::function<Expr(const Expr &)> rewrite_;
};

std::optional<Expr> wrong_part_of(const Expr &expr, const std::function<bool(const Expr &)> &is_wrong,
                                  std::set<Expr, Halide::ExprCompare> &tried) {
    if (!tried.insert(expr).second) {
        return std::nullopt;
    }
    std::vector<Expr> parts = children_of(expr);
    if (const auto *let = expr.as<ir::Let>()) {
        parts.back() = ir::substitute(let->name, let->value, let->body);
    }
    for (const Expr &part : parts) {
        if (std::optional<Expr> wrong = wrong_part_of(part, is_wrong, tried)) {
            return wrong;
        }
    }
    return is_wrong(expr) ? std::optional(expr) : std::nullopt;
}

} // namespace

void for_each_node(const Expr &expr, const std::function<void(const Expr &)> &visit) {
    for_each_child(expr, [&](const Expr &child) { for_each_node(child, visit); });
    visit(expr);
}

Expr rewritten(const Expr &expr, const std::function<Expr(const Expr &)> &rewrite) {
    return mutated(NodeRewriter(rewrite), expr);
}

std::optional<Expr>
innermost_wrong_part(const Expr &whole, const std::function<bool(const Expr &)> &is_wrong) {
    std::set<Expr, Halide::ExprCompare> tried;
    return wrong_part_of(whole, is_wrong, tried);
}

std::string operator_name(const Expr &expr) {
    if (const std::optional<Operation> operation = as_operation(expr)) {
        return operation->op->definition.name;
    }
    if (const auto *call = expr.as<ir::Call>()) {
        return call->call_type == ir::Call::Halide ? "value bounds" : call->name;
    }
    if (const auto *reduce = expr.as<ir::VectorReduce>()) {
        return ops::reduction_step(reduce->op).definition.name;
    }
    if (const auto *shuffle = expr.as<ir::Shuffle>()) {
        return shuffle->vectors.front().as<ir::Ramp>() != nullptr ? "ramp" : "shuffle";
    }
    return expr.as<ir::Let>() != nullptr ? "let" : "leaf";
}

} // namespace boundsmith
