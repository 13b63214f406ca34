#include "src/ir/children.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Whether the tree is no larger than `room`, which it uses up, and has no node that `rejects`.
template <class Rejects>
bool fits(const Expr &expr, size_t &room, Rejects rejects) {
    if (room == 0 || rejects(expr)) {
        return false;
    }
    room--;
    bool all = true;
    for_each_child(expr, [&](const Expr &child) { all = all && fits(child, room, rejects); });
    return all;
}

} // namespace

std::vector<const Expr *> children_that_halide_visits(const Expr &expr) {
    struct Children : ir::IRGraphVisitor {
        std::vector<const Expr *> found;

        using IRGraphVisitor::include;
        void include(const Expr &child) override { found.push_back(&child); }
    } children;
    expr.accept(&children);
    return children.found;
}

std::vector<Expr> children_of(const Expr &expr) {
    std::vector<Expr> children;
    for_each_child(expr, [&](const Expr &child) { children.push_back(child); });
    return children;
}

std::map<std::string, Halide::Type> free_variables(const Expr &expr) {
    if (const auto *variable = expr.as<ir::Variable>()) {
        return {{variable->name, variable->type}};
    }
    std::map<std::string, Halide::Type> found;
    if (const auto *let = expr.as<ir::Let>()) {
        found = free_variables(let->body);
        found.erase(let->name);
        found.merge(free_variables(let->value));
    } else {
        for_each_child(expr, [&](const Expr &child) { found.merge(free_variables(child)); });
    }
    return found;
}

bool is_no_larger_than(const Expr &expr, size_t most_nodes) {
    return fits(expr, most_nodes, [](const Expr &) { return false; });
}

bool is_repeatable(const Expr &expr, size_t most_nodes, bool funcs_stand_still) {
    return fits(expr, most_nodes, [&](const Expr &node) {
        const auto *call = node.as<ir::Call>();
        if (call == nullptr) {
            return node.as<ir::Let>() != nullptr || (node.as<ir::Load>() != nullptr && !funcs_stand_still);
        }
        if (call->call_type == ir::Call::Halide) {
            return !funcs_stand_still;
        }
        // The simplifier makes a promise impure when it rewrites one.
        return call->is_intrinsic(ir::Call::undef) ||
               (!call->is_pure() &&
                !call->is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped}));
    });
}

} // namespace boundsmith
