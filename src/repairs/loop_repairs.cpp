#include "src/repairs/loop_repairs.h"

#include "rules/saturating.h"
#include "src/bounds/leaves.h"
#include "src/ir/halide_version.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// The bound of a trimmed loop is clamped to the old loop, so saturation leaves it as if nothing overflowed.
class TrimmedLoops : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    template <class... Nodes>
    static bool is_one_of(const Expr &expr) {
        return (... || (expr.as<Nodes>() != nullptr));
    }

    // Whether it may lie anywhere in int32.
    bool is_data(const Expr &expr) const {
        if (const auto *variable = expr.as<ir::Variable>()) {
            return data_.contains(variable->name);
        }
        bool found = expr.as<ir::Load>() != nullptr;
        if (is_one_of<ir::Add, ir::Sub, ir::Min, ir::Max>(expr)) {
            for_each_child(expr, [&](const Expr &child) { found = found || is_data(child); });
        }
        return found && expr.type() == Halide::Int(32);
    }

    Expr saturating(const Expr &expr) {
        if (const auto *let = expr.as<ir::Let>()) {
            const ir::ScopedBinding<> named(is_data(let->value), data_, let->name);
            return ir::Let::make(let->name, saturating(let->value), saturating(let->body));
        }
        if (!is_one_of<ir::Add, ir::Sub, ir::Min, ir::Max>(expr) || !is_data(expr)) {
            return expr;
        }
        const std::vector<Expr> operands = children_of(expr);
        const bool is_sum = is_one_of<ir::Add, ir::Sub>(expr);
        // A sum of two such values may wrap and come back.
        if (is_sum && is_data(operands[0]) && is_data(operands[1])) {
            return expr;
        }
        const std::vector<Expr> held{saturating(operands[0]), saturating(operands[1])};
        const auto bound = [](const Expr &value) { return point_interval(value, limits(types::int32))->lo; };
        const BoundRule &rule = expr.as<ir::Add>() != nullptr ? in_32_bits::sum : in_32_bits::difference;
        return is_sum ? rule(bound(held[0]), bound(held[1])).expr() : with_children(expr, held, 1);
    }

    ir::Stmt visit(const ir::LetStmt *outermost) override {
        std::vector<std::pair<const ir::LetStmt *, Expr>> chain;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            const bool is_trimmed_bound =
                let->name.find(".new_min") != std::string::npos ||
                let->name.find(".new_max") != std::string::npos;
            chain.emplace_back(let, is_trimmed_bound ? saturating(let->value) : let->value);
            if (is_data(let->value)) {
                data_.push(let->name);
            }
        }
        ir::Stmt body = mutate(chain.back().first->body);
        for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
            const auto &[let, value] = *link;
            if (data_.contains(let->name)) {
                data_.pop(let->name);
            }
            body = value.same_as(let->value) && body.same_as(let->body)
                       ? let
                       : ir::LetStmt::make(let->name, value, body);
        }
        return body;
    }

    ir::Scope<> data_;
};

} // namespace

Expr as_test_for_a_shift(const ir::EQ &test) {
    const auto *start = test.a.as<ir::Min>();
    const ir::Call *tag = start == nullptr ? nullptr : ir::Call::as_intrinsic(start->a, {ir::Call::likely});
    return tag != nullptr && test.b.type() == Halide::Int(32) && ir::equal(tag->args[0], test.b)
               ? ir::LE::make(test.b, start->b)
               : Expr();
}

HalideInterval if_surely_inhabited(const HalideInterval &solution) {
    const bool is_inhabited = !solution.is_bounded() || ir::can_prove(solution.min <= solution.max);
    return is_inhabited ? solution : HalideInterval::nothing();
}

ir::Stmt saturate_trimmed_loops(const ir::Stmt &stmt) {
    return mutated(TrimmedLoops(), stmt);
}

} // namespace boundsmith
