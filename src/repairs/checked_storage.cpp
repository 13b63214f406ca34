#include "src/repairs/checked_storage.h"

#include "src/ir/halide_version.h"
#include "src/ir/places.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/fragile_storage.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

class PartlyFolded : public ir::IRVisitor {
public:
    explicit PartlyFolded(const FuncsByName &funcs) : funcs_(funcs) {}

    std::set<std::string> found;

private:
    using IRVisitor::visit;

    void visit(const ir::Realize *storage) override {
        const ir::Function &func = funcs_.at(storage->name);
        std::map<size_t, Expr> factors;
        for (const ir::StorageDim &dimension : func.schedule().storage_dims()) {
            const auto i =
                static_cast<size_t>(std::ranges::find(func.args(), dimension.var) - func.args().begin());
            if (dimension.fold_factor.defined() &&
                storage->bounds.at(i).extent.same_as(dimension.fold_factor)) {
                factors.emplace(i, dimension.fold_factor);
            }
        }
        const ir::ScopedBinding<std::map<size_t, Expr>> binding(folds_, storage->name, factors);
        storage->body.accept(this);
    }

    void check(const std::string &func, const std::vector<Expr> &site) {
        const std::map<size_t, Expr> *factors = folds_.find(func);
        if (factors != nullptr && !std::ranges::all_of(*factors, [&](const auto &fold) {
                const Expr &index = site.at(fold.first);
                return ir::is_const_one(fold.second)
                           ? ir::is_const_zero(index)
                           : index.as<ir::Mod>() != nullptr && ir::equal(index.as<ir::Mod>()->b, fold.second);
            })) {
            found.insert(func);
        }
    }

    void visit(const ir::Provide *write) override {
        check(write->name, write->args);
        IRVisitor::visit(write);
    }

    void visit(const ir::Call *call) override {
        if (call->call_type == ir::Call::Halide) {
            check(call->name, call->args);
        }
        IRVisitor::visit(call);
    }

    const FuncsByName &funcs_;
    ir::Scope<std::map<size_t, Expr>> folds_;
};

// Takes out the hoisting of these, and of any storage that is not there.
class Unhoist : public ir::IRMutator {
public:
    explicit Unhoist(std::set<std::string> names) : names_(std::move(names)) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        realized_.insert(storage->name);
        return IRMutator::visit(storage);
    }

    Stmt visit(const ir::HoistedStorage *hoisted) override {
        realized_.erase(hoisted->name);
        Stmt body = mutate(hoisted->body);
        return realized_.contains(hoisted->name) && !names_.contains(hoisted->name)
                   ? ir::HoistedStorage::make(hoisted->name, body)
                   : body;
    }

    std::set<std::string> names_;
    std::set<std::string> realized_;
};

class SizedByReads : public ir::IRVisitor {
public:
    std::set<std::string> found;

private:
    using IRVisitor::visit;

    void visit(const ir::Allocate *storage) override {
        const auto reads = [](const Expr &size) {
            return has_call(size, [](const ir::Call &call) {
                return call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image;
            });
        };
        if (reads(storage->condition) || std::ranges::any_of(storage->extents, reads)) {
            found.insert(storage->name);
        }
        storage->body.accept(this);
    }
};

bool hoists_storage(const Stmt &stmt) {
    struct Finder : ir::IRVisitor {
        bool found = false;

        using IRVisitor::visit;
        void visit(const ir::HoistedStorage * /*any*/) override { found = true; }
        void visit(const ir::LetStmt *let) override { let->body.accept(this); }
        void visit(const ir::Provide * /*write*/) override {}
    } finder;
    stmt.accept(&finder);
    return finder.found;
}

} // namespace

Stmt folded_throughout(const Stmt &stmt, const FuncsByName &funcs, const StoragePass &fold) {
    Stmt folded = fold(stmt);
    if (std::ranges::none_of(funcs, [](const auto &entry) { return has_a_fold(entry.second); })) {
        return folded;
    }
    PartlyFolded finder(funcs);
    folded.accept(&finder);
    for (const std::string &name : finder.found) {
        drop_all_folds(funcs.at(name), "some loop that uses it cannot be folded");
    }
    return finder.found.empty() ? folded : fold(stmt);
}

Stmt flattened_with_sound_hoisting(const Stmt &stmt, const FuncsByName &funcs, const StoragePass &flatten) {
    if (!hoists_storage(stmt)) {
        return flatten(stmt);
    }
    Stmt flat = flatten(mutated(Unhoist({}), stmt));
    SizedByReads finder;
    flat.accept(&finder);
    for (const std::string &name : finder.found) {
        // A Tuple's buffers have a number after the name.
        const auto func =
            funcs.contains(name) ? funcs.find(name) : funcs.find(name.substr(0, name.rfind('.')));
        if (func != funcs.end() && func->second.schedule().ring_buffer().defined()) {
            throw Halide::CompileError(
                "Error: The size of the ring buffer of " + func->first +
                " depends on a value that is read from a buffer. Give it one with bound_storage.\n" +
                where(funcs, {func->first, 0, {"ring_buffer"}}));
        }
        FallBacks::note("the storage of " + name + " is not hoisted",
                        "its size depends on a value that is read from a buffer");
    }
    return finder.found.empty() ? flat : flatten(mutated(Unhoist(finder.found), stmt));
}

} // namespace boundsmith
