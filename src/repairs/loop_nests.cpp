#include "src/repairs/loop_nests.h"

#include "src/ir/halide_version.h"
#include "src/ir/productions.h"
#include "src/ir/schedule_forms.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Expr named(const std::string &name) {
    return ir::Variable::make(Halide::Int(32), name);
}

// Under compute_with, the shared loop covers the ranges of all its Funcs, and a guard keeps each to its own.
class OwnRanges : public ir::IRVisitor {
public:
    // For each shared loop's variable, the loops that it stands for.
    std::map<std::string, std::set<std::string>> loops;

private:
    using IRVisitor::visit;

    void visit(const ir::IfThenElse *guard) override {
        const auto *test = ir::unwrap_tags(guard->condition).as<ir::GE>();
        const auto *shared = test != nullptr ? test->a.as<ir::Variable>() : nullptr;
        const auto *min = test != nullptr ? test->b.as<ir::Variable>() : nullptr;
        if (shared != nullptr && min != nullptr && min->name.ends_with(loop_min_suffix)) {
            loops[shared->name].insert(min->name.substr(0, min->name.size() - std::strlen(loop_min_suffix)));
        }
        IRVisitor::visit(guard);
    }
};

class NestRepairer : public ir::IRMutator {
public:
    explicit NestRepairer(const FuncsByName &funcs) {
        for (const auto &[name, func] : funcs) {
            for (size_t i = 0; func.has_pure_definition() && i <= func.updates().size(); i++) {
                const std::string prefix = name + ".s" + std::to_string(i) + ".";
                for_each_variant(i == 0 ? func.definition() : func.updates()[i - 1],
                                 [&](const ir::Definition &stage) { note(prefix, stage.schedule()); });
            }
            has_shared_loops_ = has_shared_loops_ || is_computed_with_another(func);
        }
    }

    bool has_work() const { return has_shared_loops_ || !fused_ends_.empty() || !predicated_.empty(); }

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    void note(const std::string &prefix, const ir::StageSchedule &stage) {
        std::set<std::string> has_a_factor;
        for (const ir::Split &split : stage.splits()) {
            if (split.split_type == ir::Split::FuseVars) {
                if (has_a_factor.contains(split.inner) && has_a_factor.contains(split.outer)) {
                    has_a_factor.insert(split.old_var);
                } else if (!has_a_factor.contains(split.inner) && !has_a_factor.contains(split.outer)) {
                    fused_ends_.insert({prefix + split.old_var + loop_extent_suffix,
                                        prefix + split.old_var + loop_max_suffix});
                }
            } else if (split.split_type == ir::Split::SplitVar) {
                has_a_factor.insert(split.inner);
                counter_of_tile_[prefix + split.inner + ".base"] = prefix + split.outer;
                if (split.tail == Halide::TailStrategy::PredicateLoads ||
                    split.tail == Halide::TailStrategy::PredicateStores) {
                    predicated_.insert(prefix + split.old_var + ".guarded");
                }
            }
        }
    }

    // Two negative extents must not make a positive one.
    static Expr with_empty_loops_kept_empty(const Expr &end) {
        if (const auto *last = end.as<ir::Sub>()) {
            return with_empty_loops_kept_empty(last->a) - last->b;
        }
        const auto *product = end.as<ir::Mul>();
        return product != nullptr ? product->a * Halide::max(product->b, 0) : end;
    }

    Expr value_of(const ir::LetStmt &let) const {
        if (fused_ends_.contains(let.name)) {
            return with_empty_loops_kept_empty(let.value);
        }
        // Such a tail promises that its variable is in range even where it is not. The predicate says where
        // it is. A Func that is computed there would follow the variable out, so for that the promise is made
        // true.
        const ir::Call *promise =
            predicated_.contains(let.name)
                ? ir::Call::as_intrinsic(let.value, {ir::Call::promise_clamped})
                : nullptr;
        if (promise != nullptr) {
            return productions_in(let.body).empty()
                       ? promise->args[0]
                       : Halide::min(promise->args[0], promise->args[2]);
        }
        // A tile is placed outside its guard, and a Func that is computed for it would go past its range too.
        Expr value = let.value;
        if (const auto tile = counter_of_tile_.find(let.name); tile != counter_of_tile_.end()) {
            const std::string &own = tile->second;
            for (const auto &[shared, loops] : own_ranges_) {
                if (loops.contains(own)) {
                    value = ir::substitute(
                        shared,
                        Halide::max(Halide::min(Halide::likely(named(shared)), named(own + loop_max_suffix)),
                                    named(own + loop_min_suffix)),
                        value);
                }
            }
        }
        return value;
    }

    Stmt visit(const ir::LetStmt *let) override {
        return ir::LetStmt::make(let->name, value_of(*let), mutate(let->body));
    }

    Stmt visit(const ir::For *loop) override {
        if (!has_shared_loops_ || loop->name.find(".fused.") == std::string::npos ||
            productions_in(loop->body).empty()) {
            return IRMutator::visit(loop);
        }
        OwnRanges finder;
        loop->body.accept(&finder);
        own_ranges_[loop->name] = finder.loops[loop->name];
        Stmt result = IRMutator::visit(loop);
        own_ranges_.erase(loop->name);
        return result;
    }

    std::set<std::string> fused_ends_;
    std::set<std::string> predicated_;
    // For the let of each tile's first point, the loop that counts those tiles.
    std::map<std::string, std::string> counter_of_tile_;
    std::map<std::string, std::set<std::string>> own_ranges_;
    bool has_shared_loops_ = false;
};

// An output has none, and Halide refuses to memoize one.
bool has_storage_in(const Stmt &stmt, const std::string &func) {
    struct Finder : ir::IRVisitor {
        std::set<std::string> found;

        using IRVisitor::visit;
        void visit(const ir::Realize *storage) override {
            found.insert(storage->name);
            storage->body.accept(this);
        }
    } finder;
    stmt.accept(&finder);
    return finder.found.contains(func);
}

} // namespace

Stmt repair_loop_nests(const Stmt &stmt, const FuncsByName &funcs) {
    // An inlined Func may ignore the argument that uses it. It then has no region for a cache to store.
    for (auto [name, func] : funcs) {
        bool &is_memoized = func.schedule().memoized();
        is_memoized = is_memoized && (is_used_in(stmt, name) || !has_storage_in(stmt, name));
    }
    NestRepairer repairer(funcs);
    return repairer.has_work() ? mutated(repairer, stmt) : stmt;
}

} // namespace boundsmith
