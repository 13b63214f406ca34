// Evaluates the expressions of a lowered statement: with its lets, its reads, and calls that have no meaning.
#pragma once

#include "rules/core/syntax.h"
#include "verifier/evaluator.h"

namespace boundsmith {

class StatementEvaluator : public Evaluator {
public:
    using Evaluator::Evaluator;

    Value evaluate(const Expr &expr) override;

protected:
    // A name that nothing binds: a Param, or a field of a buffer.
    virtual Value symbol(const Halide::Internal::Variable &variable) = 0;
    virtual Value read(const Halide::Internal::Call &call, const std::vector<Value> &site) = 0;
    // An if_then_else, which evaluates one arm.
    virtual Value branch(const Halide::Internal::Call &call) = 0;
    virtual Value promise(const Halide::Internal::Call &call) = 0;
    virtual Value opaque(const Expr &expr, const std::vector<Value> &operands) = 0;

    std::vector<Value> evaluate_all(const std::vector<Expr> &exprs);

    // Runs `body` on what a chain of lets ends in. Chains can be too long to recurse on.
    template <class Let, class Body>
    void under_lets(const Let *let, Body body) {
        std::vector<const Let *> chain;
        for (; let != nullptr; let = let->body.template as<Let>()) {
            scope().push(let->name, evaluate(let->value));
            chain.push_back(let);
        }
        body(chain.back()->body);
        for (const Let *bound : chain) {
            scope().pop(bound->name);
        }
    }

    Halide::Internal::Scope<Value> &scope() { return scope_; }

private:
    Halide::Internal::Scope<Value> scope_;
};

inline const Num &scalar(const Value &value) {
    return value.lanes.at(0);
}

inline Cond is_set(const Value &value) {
    return scalar(value) == 1;
}

// The text of a StringImm, and nothing for any other expression.
std::string string_in(const Expr &expr);

// "in.min.0", for ("in", "min", 0).
std::string field_name(const std::string &buffer, std::string_view field, size_t dimension);

} // namespace boundsmith
