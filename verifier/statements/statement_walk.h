// The one walk over a lowered statement. It finds each let, loop, condition and access in the order in which
// they run. What it carries along is up to the subclass: numbers, terms, or nothing.
#pragma once

#include "src/ir/operation.h"
#include "src/ir/unknown.h"

#include <vector>

namespace boundsmith {

template <class Value>
class StatementWalk {
public:
    virtual ~StatementWalk() = default;

    virtual Value value_of(const Expr &expr) {
        namespace ir = Halide::Internal;
        if (!is_known(expr)) {
            meet_unknown(name_of_unknown(expr));
        }
        if (const auto *let = expr.as<ir::Let>()) {
            Value value;
            under_lets(let, [&](const Expr &body) { value = value_of(body); });
            return value;
        }
        const auto *call = expr.as<ir::Call>();
        if (call == nullptr) {
            return computed(expr);
        }
        if (call->call_type == ir::Call::Halide || call->call_type == ir::Call::Image) {
            return read(*call, values_of(call->args));
        }
        return call->is_intrinsic(ir::Call::if_then_else) ? branch(*call) : computed(expr);
    }

    void run(const Halide::Internal::Stmt &stmt) {
        namespace ir = Halide::Internal;
        if (!stmt.defined() || !enters(stmt)) {
            return;
        }
        if (!is_known(stmt)) {
            meet_unknown(name_of_unknown(stmt));
        }
        if (const auto *let = stmt.as<ir::LetStmt>()) {
            under_lets(let, [&](const ir::Stmt &body) { run(body); });
        } else if (const auto *loop = stmt.as<ir::For>()) {
            run_loop(*loop);
        } else if (const auto *store = stmt.as<ir::Provide>()) {
            run_store(*store);
        } else if (const auto *test = stmt.as<ir::IfThenElse>()) {
            run_branches(*test);
        } else if (const auto *storage = stmt.as<ir::Realize>()) {
            run_allocation(*storage);
        } else if (const auto *check = stmt.as<ir::AssertStmt>()) {
            run_check(*check);
        } else {
            run_other(stmt);
        }
    }

protected:
    virtual void enter_let(const std::string &name, const Expr &written, Value value) = 0;
    virtual void leave_let(const std::string &name) = 0;
    virtual Value read(const Halide::Internal::Call &call, const std::vector<Value> &site) = 0;
    // An if_then_else, which evaluates one arm.
    virtual Value branch(const Halide::Internal::Call &call) = 0;
    // Any other node. Its children are not yet walked.
    virtual Value computed(const Expr &expr) = 0;

    // If this returns, the node's parts are walked.
    virtual void meet_unknown(const std::string &what) = 0;

    virtual bool enters(const Halide::Internal::Stmt & /*stmt*/) { return true; }
    virtual void run_loop(const Halide::Internal::For &loop) = 0;
    virtual void run_store(const Halide::Internal::Provide &store) = 0;
    virtual void run_branches(const Halide::Internal::IfThenElse &test) = 0;
    virtual void run_allocation(const Halide::Internal::Realize &storage) { run_parts(&storage); }
    virtual void run_check(const Halide::Internal::AssertStmt &check) { run_parts(&check); }
    virtual void run_other(const Halide::Internal::Stmt &stmt) { run_parts(stmt); }
    // For an expression in any other kind of statement.
    virtual void run_expr(const Expr &expr) { value_of(expr); }

    std::vector<Value> values_of(const std::vector<Expr> &exprs) {
        std::vector<Value> values;
        values.reserve(exprs.size());
        for (const Expr &expr : exprs) {
            values.push_back(value_of(expr));
        }
        return values;
    }

    void run_parts(const Halide::Internal::Stmt &stmt) {
        struct Parts : Halide::Internal::IRGraphVisitor {
            StatementWalk *walk = nullptr;

            void include(const Expr &expr) override { walk->run_expr(expr); }
            void include(const Halide::Internal::Stmt &part) override { walk->run(part); }
        } parts;
        parts.walk = this;
        stmt.accept(&parts);
    }

private:
    // Runs `body` on what follows a chain of lets. Chains can be too long to recurse on.
    template <class Let, class Body>
    void under_lets(const Let *let, Body body) {
        std::vector<const Let *> chain;
        for (; let != nullptr; let = let->body.template as<Let>()) {
            enter_let(let->name, let->value, value_of(let->value));
            chain.push_back(let);
        }
        body(chain.back()->body);
        for (; !chain.empty(); chain.pop_back()) {
            leave_let(chain.back()->name);
        }
    }
};

} // namespace boundsmith
