#include "src/engine/fragile_storage.h"

#include "src/binding/children.h"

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

// Other kinds of storage need the constant size that a fold gives.
bool has_a_fold_to_drop(const ir::Function &func) {
    const std::vector<ir::StorageDim> &dimensions = func.schedule().storage_dims();
    const Halide::MemoryType memory = func.schedule().memory_type();
    return (memory == Halide::MemoryType::Auto || memory == Halide::MemoryType::Heap) &&
           std::any_of(dimensions.begin(), dimensions.end(), [](const ir::StorageDim &one) {
               return one.fold_factor.defined();
           });
}

} // namespace

void relax_fragile_storage(const ir::Stmt &stmt, const FuncsByName &funcs) {
    if (std::none_of(funcs.begin(), funcs.end(), [](const auto &entry) {
            return has_a_fold_to_drop(entry.second) || entry.second.schedule().ring_buffer().defined();
        })) {
        return;
    }
    OddReads reads;
    stmt.accept(&reads);
    // The region of a Func inside a loop passes on to all that it calls.
    std::set<std::string> behind_odd_regions;
    for (const auto &[name, unused] : reads.dimensions) {
        const ir::Function &func = funcs.at(name);
        for (const auto &[callee, its] :
             func.schedule().compute_level().is_root() ? FuncsByName() : ir::find_transitive_calls(func)) {
            if (callee != name) {
                behind_odd_regions.insert(callee);
            }
        }
    }
    for (auto [name, func] : funcs) {
        if (func.schedule().ring_buffer().defined() &&
            (behind_odd_regions.contains(name) || !reads.dimensions[name].empty())) {
            func.schedule().ring_buffer() = Expr();
            func.schedule().async() = false;
        }
        for (ir::StorageDim &dimension : func.schedule().storage_dims()) {
            const auto position =
                std::find(func.args().begin(), func.args().end(), dimension.var) - func.args().begin();
            const bool is_odd =
                behind_odd_regions.contains(name) ||
                reads.dimensions[name].contains(static_cast<size_t>(position));
            dimension.fold_factor = is_odd && has_a_fold_to_drop(func) ? Expr() : dimension.fold_factor;
        }
    }
}

} // namespace boundsmith
