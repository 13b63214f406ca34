// A walk over a lowered statement that evaluates its expressions, on numbers or on terms.
#pragma once

#include "rules/core/syntax.h"
#include "verifier/eval/evaluator.h"
#include "verifier/statements/statement_walk.h"

namespace boundsmith {

// NOLINTNEXTLINE(misc-multiple-inheritance): one base walks expressions, and the other statements.
class StatementEvaluator : public Evaluator, public StatementWalk<Value> {
public:
    using Evaluator::Evaluator;

    Value evaluate(const Expr &expr) final { return value_of(expr); }

protected:
    // A name that nothing binds: a Param, or a field of a buffer.
    virtual Value symbol(const Halide::Internal::Variable &variable) = 0;
    virtual Value promise(const Halide::Internal::Call &call) = 0;
    virtual Value opaque(const Expr &expr, const std::vector<Value> &operands) = 0;
    // A node that applies an operator.
    virtual Value operated(const Expr &expr) { return compute(expr); }

    Halide::Internal::Scope<Value> &scope() { return scope_; }

private:
    void enter_let(const std::string &name, const Expr & /*written*/, Value value) final {
        scope_.push(name, std::move(value));
    }
    void leave_let(const std::string &name) final { scope_.pop(name); }
    Value computed(const Expr &expr) final;
    void meet_unknown(const std::string &what) final {
        throw HasNoMeaning("it has " + what + ", which this release of Boundsmith does not know");
    }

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
