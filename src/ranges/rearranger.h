// Applies the rules of solving.h, over the ideal integers. Whoever emits a result must see to overflow.
#pragma once

#include "rules/solving.h"

#include <unordered_map>

namespace boundsmith {

class Rearranger : private Halide::Internal::IRMutator {
public:
    // For a load: whether its value may change while the variable does.
    using IsUnsteady = std::function<bool(const Halide::Internal::Load &)>;

    Rearranger(const std::string &variable, const Halide::Internal::Scope<Expr> &definitions,
               IsUnsteady is_unsteady = {});

    // With lets substituted and likely tags dropped, and no more.
    Expr expanded(const Expr &expr) { return mutate(expr); }

    // These take what expanded() gave, or what was built from that.
    Expr rearranged(const Expr &expr);
    // Undefined if no rule matches.
    Expr split_into_cases(const Expr &comparison);
    bool varies(const Expr &expr) { return uses(expr) > 0; }
    // How often the variable occurs, up to two. Whatever else may change counts as two.
    int uses(const Expr &expr);

private:
    using IRMutator::mutate;
    using IRMutator::visit;
    using Operands = std::array<Expr, Signature::max_operands>;

    Expr mutate(const Expr &expr) override;
    Expr visit(const Halide::Internal::Variable *name) override;
    Expr visit(const Halide::Internal::Let *let) override;
    Expr visit(const Halide::Internal::Call *call) override;

    Expr with_rearranged_operands(const Expr &expr);
    Expr rewritten(const Expr &expr, const std::list<Rewrite> &rules);
    bool matches(const Rewrite &rule, const Expr &pattern, const Expr &expr, Operands &operands);

    // Each keeps its key alive.
    template <class Value>
    using ByNode = std::unordered_map<const void *, std::pair<Expr, Value>>;

    const std::string &variable_;
    const Halide::Internal::Scope<Expr> &definitions_;
    IsUnsteady is_unsteady_;
    Halide::Internal::Scope<Expr> lets_;
    ByNode<Expr> expanded_;
    ByNode<Expr> rearranged_;
    ByNode<int> uses_;
    // Once these are spent, what is left stays as it is.
    int steps_left_ = 20'000;
};

} // namespace boundsmith
