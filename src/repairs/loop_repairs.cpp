#include "src/repairs/loop_repairs.h"

#include "src/ir/halide_version.h"
#include "src/ir/operation.h"
#include "src/ranges/overflows.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// A new limit is clamped to the old loop, so it fits int32 even where a step on the way does not.
class ExactLimits : public ir::IRMutator {
public:
    ExactLimits(const ir::Stmt &program, std::span<const std::string_view> marks)
        : overflows_(program), marks_(marks) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Expr value_of(const ir::LetStmt &let) {
        const auto is_in_name = [&](std::string_view mark) {
            return let.name.find(mark) != std::string::npos;
        };
        if (std::ranges::none_of(marks_, is_in_name)) {
            return let.value;
        }
        const Expr limit = ir::substitute_in_all_lets(let.value);
        const std::optional<Overflows::Exact> exact =
            overflows_.may_overflow(limit) ? overflows_.exactly(limit) : std::nullopt;
        return exact ? ir::common_subexpression_elimination(Halide::saturating_cast<int32_t>(exact->value))
                     : let.value;
    }

    ir::Stmt visit(const ir::LetStmt *outermost) override {
        std::vector<const ir::LetStmt *> chain;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            chain.push_back(let);
        }
        ir::Stmt body = mutate(chain.back()->body);
        for (const ir::LetStmt *let : std::views::reverse(chain)) {
            const Expr value = value_of(*let);
            body = value.same_as(let->value) && body.same_as(let->body)
                       ? let
                       : ir::LetStmt::make(let->name, value, body);
        }
        return body;
    }

    Overflows overflows_;
    std::span<const std::string_view> marks_;
};

class Unsharer : public ir::IRMutator {
public:
    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override {
        Expr result = IRMutator::mutate(expr);
        return may_be_replaced(result) && !seen_.insert(result).second ? copy_of(result) : result;
    }

private:
    static bool may_be_replaced(const Expr &expr) {
        using enum ir::IRNodeType;
        const ir::IRNodeType kind = expr.defined() ? expr.node_type() : IntImm;
        return kind == Min || kind == Max || kind == Select ||
               (kind == Call && expr.as<ir::Call>()->is_intrinsic(ir::Call::if_then_else)) ||
               (kind != IntImm && expr.type().is_bool() && !ir::is_const(expr));
    }

    // A let that binds nothing is soon removed.
    static Expr copy_of(const Expr &expr) {
        using enum ir::IRNodeType;
        constexpr std::array rebuilt{Min, Max, Select, Call, EQ, NE, LT, LE, GT, GE, And, Or, Not};
        return std::ranges::count(rebuilt, expr.node_type()) > 0
                   ? with_children(expr, children_of(expr), expr.type().lanes())
                   : ir::Let::make(ir::unique_name('t'), 0, expr);
    }

    std::set<Expr, Halide::ExprCompare> seen_;
};

class LoadCopier : public ir::IRMutator {
    using IRMutator::visit;

    Expr visit(const ir::Load *load) override {
        return load->type.is_scalar()
                   ? IRMutator::visit(load)
                   : load_like(
                         *load, load->type, mutate(load->index), mutate(load->predicate), load->alignment);
    }
};

} // namespace

ir::Stmt with_vector_loads_unshared(const ir::Stmt &stmt) {
    return mutated(LoadCopier(), stmt);
}

ir::Stmt with_choices_unshared(const ir::Stmt &stmt) {
    return mutated(Unsharer(), stmt);
}

Expr as_test_for_a_shift(const ir::EQ &test) {
    const auto *start = test.a.as<ir::Min>();
    const ir::Call *tag = start == nullptr ? nullptr : ir::Call::as_intrinsic(start->a, {ir::Call::likely});
    return tag != nullptr && test.b.type() == Halide::Int(32) && ir::equal(tag->args[0], test.b)
               ? ir::LE::make(test.b, start->b)
               : Expr();
}

ir::Stmt with_exact_loop_limits(const ir::Stmt &stmt, const std::array<std::string_view, 2> &marks) {
    return mutated(ExactLimits(stmt, marks), stmt);
}

} // namespace boundsmith
