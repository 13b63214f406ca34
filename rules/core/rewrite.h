// A rule that is written as two int32 expressions: a pattern, and what replaces it. The pattern's value is
// its meaning, so the proof covers both the form that the engine matches and the one that it builds.
#pragma once

#include "rules/core/rule.h"

namespace boundsmith {

class Rewrite {
public:
    // What a variable of a pattern stands for.
    enum class Role : uint8_t { varying, invariant, literal };

    static Expr wildcard(Role role, char name);

    // `when` is a condition on the literals.
    Rewrite(const std::string &name, Expr from, Expr to, Expr when = {}, Site site = Site::here());

    const Expr &pattern() const { return from_; }
    // A wildcard's position among the rule's operands.
    size_t position_of(const Halide::Internal::Variable &wildcard) const;
    size_t arity() const { return wildcards_.size(); }
    static Role role_of(const Halide::Internal::Variable &wildcard);

    // Undefined if the condition fails.
    Expr apply(std::span<const Expr> operands) const;

private:
    Num value_of(const Expr &form, std::span<const Num> operands) const;
    Bound built(const Expr &form, std::span<const Bound> operands) const;
    Bound run(std::span<const Bound> operands, Site site) const;

    Expr from_;
    Expr to_;
    Expr when_;
    std::vector<std::string> wildcards_;
    BoundRule rule_;
};

} // namespace boundsmith
