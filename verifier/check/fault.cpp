#include "verifier/check/fault.h"

#include "rules/core/syntax.h"
#include "src/bounds/expr_bounds.h"
#include "src/ir/children.h"
#include "verifier/check/witness_search.h"
#include "verifier/eval/shrink.h"
#include "verifier/eval/subexpressions.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Role = StatedClaim::Role;

constexpr size_t largest_followed = 5000;

bool has_overflowed(const Expr &bound) {
    return has_node<ir::Call>(bound, [](const ir::Call &call) {
        return call.is_intrinsic(ir::Call::signed_integer_overflow);
    });
}

class FaultFinder {
public:
    FaultFinder(const StatedClaim &stated, Model witness, bool by_stock)
        : stated_(stated), witness_(std::move(witness)), by_stock_(by_stock) {
        for (size_t i = 0; i < stated.roles.size(); i++) {
            RangedVariable variable = stated.claim.problem.variables[i];
            witness_[variable.name] = value_in(witness_, variable.name, variable.type);
            variable.lo = stated.spelled_out(variable.lo);
            variable.hi = stated.spelled_out(variable.hi);
            if (stated.roles[i] == Role::ranged || stated.roles[i] == Role::read) {
                scope_.push(variable.name, interval_between(variable.lo, variable.hi));
            }
            if (stated.roles[i] != Role::let && stated.roles[i] != Role::guard) {
                variables_.push_back(variable);
            }
        }
    }

    std::optional<Fault> find() && {
        const Expr whole = stated_.spelled_out(stated_.claim.problem.expr);
        std::optional<Claim> smallest;
        const bool is_of_bounds = stated_.analysis.empty();
        if (is_of_bounds && is_no_larger_than(whole, largest_followed)) {
            innermost_wrong_part(whole, [&](const Expr &part) {
                smallest = if_wrong(part);
                return smallest.has_value();
            });
        }
        Fault fault{
            .operator_name =
                smallest       ? operator_name(smallest->problem.expr)
                : is_of_bounds ? "box walk"
                               : stated_.analysis,
            .is_of_bounds = is_of_bounds};
        const ir::Interval claimed = smallest ? smallest->bounds : stated_.claim.bounds;
        const Expr expr = smallest ? smallest->problem.expr : whole;
        fault.claim = claim_about(expr, claimed);
        if (smallest || !is_of_bounds) {
            shrink_numbers(fault.claim.problem.entries_in(witness_), [&] {
                return fault.claim.is_escaped_at(witness_);
            });
        }
        std::optional<Counterexample> example = fault.claim.execute(witness_);
        if (!example) {
            return std::nullopt;
        }
        fault.example = std::move(*example);
        fault.example.claimed_as =
            ir::is_const(claimed.min) && ir::is_const(claimed.max) ? "" : to_string(claimed);
        for (const Expr &operand : smallest ? children_of(expr) : std::vector<Expr>()) {
            fault.operands.push_back(to_string(operand) + " in " + to_string(bounds_of(operand, by_stock_)));
        }
        fault.sound =
            !is_of_bounds ? "" : to_string(smallest && by_stock_ ? bounds_of(expr, false) : stated_.other);
        for (const RangedVariable &variable : fault.claim.problem.variables) {
            const Num &value = witness_.at(variable.name);
            if (!scope_.contains(variable.name) && variable.type.bits >= 32 &&
                (abs(value) > ordinary_size).is_true()) {
                fault.unusual.push_back(variable.name + " = " + value.to_string());
            }
        }
        fault.reproducer = reproducer_of(fault.claim.problem);
        fault.claim = smallest ? fault.claim : Claim{stated_.claim.problem, with_wrapping_products(claimed)};
        return fault;
    }

private:
    ir::Interval bounds_of(const Expr &expr, bool stock) const {
        const ir::Interval bounds =
            stock ? ir::bounds_of_expr_in_scope(expr, scope_)
                  : boundsmith::bounds_of_expr_in_scope(expr, scope_);
        return {ir::simplify(bounds.min), ir::simplify(bounds.max)};
    }

    // With only the variables that it needs.
    Claim claim_about(const Expr &expr, const ir::Interval &claimed) const {
        std::set<std::string> names;
        const auto add_names = [&](const Expr &part) {
            for_each_node(part.defined() ? part : 0, [&](const Expr &node) {
                if (const auto *variable = node.as<ir::Variable>()) {
                    names.insert(variable->name);
                }
            });
        };
        for (const Expr &part : {expr, claimed.min, claimed.max}) {
            add_names(part);
        }
        std::vector<RangedVariable> needed;
        for (auto variable = variables_.rbegin(); variable != variables_.rend(); ++variable) {
            if (names.contains(variable->name)) {
                needed.insert(needed.begin(), *variable);
                add_names(variable->lo);
                add_names(variable->hi);
            }
        }
        return {{expr, needed}, with_wrapping_products(claimed)};
    }

    std::optional<Claim> if_wrong(const Expr &part) const try {
        if (part.as<ir::Variable>() != nullptr || ir::is_const(part)) {
            return std::nullopt;
        }
        ir::Interval claimed = bounds_of(part, by_stock_);
        // Stock goes on with zero for a constant that has overflowed.
        for (Expr *bound : {&claimed.min, &claimed.max}) {
            *bound = has_overflowed(*bound) ? ir::make_zero(part.type().element_of()) : *bound;
        }
        const Claim claim = claim_about(part, claimed);
        return claim.is_escaped_at(witness_) ? std::optional(Claim{claim.problem, claimed}) : std::nullopt;
    } catch (const Halide::Error &) {
        return std::nullopt;
    } catch (const HasNoMeaning &) {
        return std::nullopt;
    }

    // Under names that a case file and C++ allow.
    Reproducer reproducer_of(const Problem &problem) const {
        std::map<std::string, Expr> names;
        Reproducer tried;
        const auto renamed = [&](const Expr &expr) {
            return expr.defined() ? ir::substitute(names, expr) : expr;
        };
        for (const RangedVariable &variable : problem.variables) {
            const std::string name = "a" + std::to_string(names.size() + 1);
            const bool is_scoped = scope_.contains(variable.name);
            tried.problem.variables.push_back(
                {name, variable.type, is_scoped ? renamed(variable.lo) : Expr(),
                 is_scoped ? renamed(variable.hi) : Expr()});
            tried.values[name] = witness_.at(variable.name);
            if (is_scoped) {
                tried.scoped.push_back(name);
            }
            names[variable.name] = ir::Variable::make(to_halide(variable.type), name);
        }
        tried.problem.expr = renamed(problem.expr);
        return tried;
    }

    const StatedClaim &stated_;
    Model witness_;
    bool by_stock_;
    ir::Scope<ir::Interval> scope_;
    std::vector<RangedVariable> variables_;
};

} // namespace

std::optional<Fault> find_fault(const StatedClaim &stated, const Model &witness, bool by_stock) {
    return FaultFinder(stated, witness, by_stock).find();
}

} // namespace boundsmith
