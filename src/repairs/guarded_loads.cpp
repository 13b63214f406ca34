#include "src/repairs/guarded_loads.h"

#include "src/ir/children.h"
#include "src/ir/halide_version.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

bool loads(const Expr &expr) {
    return has_node<ir::Load>(expr, [](const ir::Load & /*any*/) { return true; });
}

// Gathers the names that are used whichever way each if_then_else goes, and the others.
class NameUses : public ir::IRVisitor {
public:
    std::set<std::string> unguarded;
    std::set<std::string> guarded;

private:
    using IRVisitor::visit;

    void visit(const ir::Variable *variable) override {
        (is_guarded_ ? guarded : unguarded).insert(variable->name);
    }

    void visit(const ir::Call *call) override {
        for (const Expr &argument : call->args) {
            const bool is_an_arm =
                call->is_intrinsic(ir::Call::if_then_else) && &argument != call->args.data();
            const ir::ScopedValue<bool> inside(is_guarded_, is_guarded_ || is_an_arm);
            argument.accept(this);
        }
    }

    bool is_guarded_ = false;
};

// Halide's CSE lifts a load that two guarded arms share to before both guards.
ir::Stmt with_lifted_loads_put_back(const std::vector<const ir::LetStmt *> &lets, ir::Stmt store) {
    NameUses uses;
    store.accept(&uses);
    for (const ir::LetStmt *let : std::views::reverse(lets)) {
        if (uses.guarded.contains(let->name) && !uses.unguarded.contains(let->name) && loads(let->value) &&
            !has_node<ir::Call>(let->value, [](const ir::Call &call) { return !call.is_pure(); })) {
            store = ir::substitute(let->name, let->value, store);
            NameUses moved;
            let->value.accept(&moved);
            uses.guarded.merge(moved.guarded);
            uses.guarded.merge(moved.unguarded);
        } else {
            let->value.accept(&uses);
            store = ir::LetStmt::make(let->name, let->value, store);
        }
    }
    return store;
}

class Parter : public ir::IRMutator {
public:
    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    ir::Stmt visit(const ir::LetStmt *let) override {
        std::vector<const ir::LetStmt *> lets;
        for (; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            lets.push_back(let);
        }
        ir::Stmt body = mutate(lets.back()->body);
        if (body.as<ir::Store>() != nullptr) {
            return with_lifted_loads_put_back(lets, body);
        }
        if (body.same_as(lets.back()->body)) {
            return lets.front();
        }
        for (const ir::LetStmt *outer : std::views::reverse(lets)) {
            body = ir::LetStmt::make(outer->name, outer->value, body);
        }
        return body;
    }

    ir::Stmt visit(const ir::IfThenElse *test) override {
        if (test->else_case.defined() || test->condition.as<ir::And>() == nullptr ||
            !test->condition.type().is_scalar() || !loads(test->condition)) {
            return IRMutator::visit(test);
        }
        std::vector<Expr> parts;
        ir::split_into_ands(test->condition, parts);
        std::ranges::stable_partition(parts, std::not_fn(loads));
        ir::Stmt nested = mutate(test->then_case);
        for (const Expr &part : std::views::reverse(parts)) {
            nested = ir::IfThenElse::make(part, nested);
        }
        return nested;
    }
};

} // namespace

ir::Stmt with_loads_behind_their_guards(const ir::Stmt &stmt) {
    return mutated(Parter(), stmt);
}

} // namespace boundsmith
