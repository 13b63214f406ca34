#include "src/repairs/fragile_storage.h"

#include "src/ir/halide_version.h"
#include "src/ir/schedule_forms.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/odd_reads.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// Other kinds of storage need the constant size that a fold gives.
bool may_go_unfolded(const ir::Function &func) {
    const Halide::MemoryType memory = func.schedule().memory_type();
    return memory == Halide::MemoryType::Auto || memory == Halide::MemoryType::Heap;
}

// Even a fold that Halide chooses for these is checked only at run time.
bool folds_on_trust(const ir::Function &func) {
    return slides(func) && (func.has_extern_definition() || func.schedule().async());
}

bool is_fragile(const ir::Function &func) {
    return func.schedule().ring_buffer().defined() ||
           (may_go_unfolded(func) && (has_a_fold(func) || folds_on_trust(func)));
}

void drop_folds(ir::Function func, const std::function<bool(size_t dimension)> &is_chosen,
                const std::string &why) {
    for (ir::StorageDim &dimension : func.schedule().storage_dims()) {
        const auto position = std::ranges::find(func.args(), dimension.var) - func.args().begin();
        if (is_chosen(static_cast<size_t>(position)) &&
            std::exchange(dimension.fold_factor, Expr()).defined()) {
            FallBacks::note(func.name() + " is not folded as its schedule says along " + dimension.var, why);
        }
    }
}

// Halide folds over no loop that follows this marker.
class KeepUnfolded : public ir::IRMutator {
public:
    std::set<std::string> funcs;

private:
    using IRMutator::visit;

    ir::Stmt visit(const ir::Realize *storage) override {
        if (!funcs.contains(storage->name)) {
            return IRMutator::visit(storage);
        }
        const Expr marker = ir::Call::make(
            Halide::Int(32), ir::Call::sliding_window_marker, {Expr(storage->name), 0}, ir::Call::Intrinsic);
        return ir::Realize::make(
            storage->name, storage->types, storage->memory_type, storage->bounds, storage->condition,
            ir::Block::make(ir::Evaluate::make(marker), mutate(storage->body)));
    }
};

} // namespace

bool has_a_fold(const ir::Function &func) {
    const std::vector<ir::StorageDim> &dimensions = func.schedule().storage_dims();
    return std::any_of(dimensions.begin(), dimensions.end(), [](const ir::StorageDim &one) {
        return one.fold_factor.defined();
    });
}

// An async consumer may need its producer to be async too.
void drop_async(ir::Function func, const FuncsByName &funcs, const std::string &why) {
    if (!std::exchange(func.schedule().async(), false)) {
        return;
    }
    FallBacks::note(func.name() + " is not async", why);
    for (auto [name, consumer] : funcs) {
        if (consumer.schedule().async() && ir::find_transitive_calls(consumer).contains(func.name())) {
            consumer.schedule().async() = false;
            FallBacks::note(name + " is not async", func.name() + " is not");
        }
    }
}

void drop_ring_buffer(ir::Function func, const FuncsByName &funcs, const std::string &why) {
    func.schedule().ring_buffer() = Expr();
    FallBacks::note(func.name() + " has no ring buffer", why);
    drop_async(func, funcs, why);
}

void drop_all_folds(const ir::Function &func, const std::string &why) {
    drop_folds(func, [](size_t /*dimension*/) { return true; }, why);
}

void allow_any_footprint(const ir::Function &func, const FuncsByName &funcs) {
    const std::string why = "a window that it serves is filled in another way";
    if (has_a_fold(func) && !may_go_unfolded(func) &&
        func.schedule().memory_type() != Halide::MemoryType::Stack) {
        return;
    }
    drop_all_folds(func, why);
    if (slides(func)) {
        drop_async(func, funcs, why);
    }
}

ir::Stmt relax_fragile_storage(const ir::Stmt &stmt, const FuncsByName &funcs) {
    if (std::none_of(funcs.begin(), funcs.end(), [](const auto &entry) {
            return is_fragile(entry.second);
        })) {
        return stmt;
    }
    const std::string why = "its footprint is not affine";
    KeepUnfolded unfolded;
    for (const auto &[name, dimensions] : odd_dimensions(stmt, funcs)) {
        const ir::Function &func = funcs.at(name);
        if (func.schedule().ring_buffer().defined()) {
            drop_ring_buffer(func, funcs, why);
        }
        if (may_go_unfolded(func)) {
            drop_folds(func, [&](size_t dimension) { return dimensions.contains(dimension); }, why);
            if (folds_on_trust(func) && !has_a_fold(func)) {
                unfolded.funcs.insert(name);
                FallBacks::note(name + " is not folded", why);
            }
        }
    }
    return unfolded.funcs.empty() ? stmt : mutated(unfolded, stmt);
}

} // namespace boundsmith
