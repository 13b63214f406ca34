#include "src/repairs/odd_reads.h"

#include "src/ir/children.h"
#include "src/ir/schedule_forms.h"

#include <list>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class OddReads : public ir::IRVisitor {
public:
    // The dimensions of each Func that are read at an index which is not affine.
    std::map<std::string, std::set<size_t>> dimensions;

private:
    using IRVisitor::visit;

    bool is_affine(const Expr &index) const {
        using enum ir::IRNodeType;
        if (const auto *variable = index.as<ir::Variable>()) {
            return !odd_names_.contains(variable->name);
        }
        constexpr std::array sums{IntImm, Add, Sub, Min, Max};
        const bool scales = index.node_type() == Mul || index.node_type() == Div || index.node_type() == Mod;
        bool affine =
            std::find(sums.begin(), sums.end(), index.node_type()) != sums.end() ||
            ir::Call::as_tag(index) != nullptr ||
            ir::Call::as_intrinsic(index, {ir::Call::promise_clamped}) != nullptr;
        for_each_child(index, [&](const Expr &child) { affine = affine || (scales && ir::is_const(child)); });
        for_each_child(index, [&](const Expr &child) { affine = affine && is_affine(child); });
        return affine;
    }

    void visit(const ir::Let *let) override {
        let->value.accept(this);
        const ir::ScopedBinding<> odd(!is_affine(let->value), odd_names_, let->name);
        let->body.accept(this);
    }

    // A condition narrows the variables that it compares, so a read under it may come and go.
    void push_compared(const Expr &condition, std::list<ir::ScopedBinding<>> &compared) {
        if (const auto *variable = condition.as<ir::Variable>()) {
            compared.emplace_back(odd_names_, variable->name);
        } else if (condition.as<ir::Mod>() == nullptr) {
            for_each_child(condition, [&](const Expr &child) { push_compared(child, compared); });
        }
    }

    void visit(const ir::Select *select) override {
        std::list<ir::ScopedBinding<>> compared;
        select->condition.accept(this);
        push_compared(select->condition, compared);
        select->true_value.accept(this);
        select->false_value.accept(this);
    }

    void visit(const ir::Call *call) override {
        IRVisitor::visit(call);
        for (size_t i = 0; call->call_type == ir::Call::Halide && i < call->args.size(); i++) {
            if (!is_affine(call->args[i])) {
                dimensions[call->name].insert(i);
            }
        }
    }

    ir::Scope<> odd_names_;
};

} // namespace

std::map<std::string, std::set<size_t>> odd_dimensions(const ir::Stmt &stmt, const FuncsByName &funcs) {
    OddReads reads;
    stmt.accept(&reads);
    std::map<std::string, std::set<size_t>> odd = reads.dimensions;
    for (const auto &[name, func] : funcs) {
        // The region of a Func inside a loop passes on to all that it calls. So does a predicated tail,
        // which the clamp pass holds still at its last point.
        const bool passes_on =
            (reads.dimensions.contains(name) && !func.schedule().compute_level().is_root()) ||
            has_a_predicated_tail(func);
        for (const auto &[callee, its] : passes_on ? ir::find_transitive_calls(func) : FuncsByName()) {
            for (size_t i = 0; callee != name && i < its.args().size(); i++) {
                odd[callee].insert(i);
            }
        }
    }
    return odd;
}

} // namespace boundsmith
