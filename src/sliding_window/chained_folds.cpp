#include "src/sliding_window/chained_folds.h"

#include "src/boxes/box_walker.h"
#include "src/ir/children.h"
#include "src/ir/halide_version.h"
#include "src/ir/productions.h"
#include "src/ir/schedule_forms.h"
#include "src/repairs/fragile_storage.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// The loop that each link of a chain slides along.
using Links = std::map<std::string, const ir::For *>;

class LinkFinder : public ir::IRVisitor {
public:
    explicit LinkFinder(const FuncsByName &funcs) : funcs_(funcs) {}

    Links links;

private:
    using IRVisitor::visit;

    struct Loop {
        const ir::For *node;
        bool has_a_window = false;
    };

    // How many loops lie around the innermost variable that it depends on.
    size_t depth_of(const Expr &expr) const {
        size_t deepest = 0;
        for (const auto &[name, type] : free_variables(expr)) {
            const size_t *depth = depths_.find(name);
            deepest = std::max(deepest, depth != nullptr ? *depth : 0);
        }
        return deepest;
    }

    void visit(const ir::LetStmt *let) override {
        const ir::ScopedBinding<size_t> binding(depths_, let->name, depth_of(let->value));
        let->body.accept(this);
    }

    void visit(const ir::For *loop) override {
        loops_.push_back({loop});
        const ir::ScopedBinding<size_t> binding(depths_, loop->name, loops_.size());
        loop->body.accept(this);
        loops_.pop_back();
    }

    void visit(const ir::Realize *storage) override {
        const ir::ScopedBinding<size_t> binding(stored_at_, storage->name, loops_.size());
        storage->body.accept(this);
        if (links.contains(storage->name) &&
            (markers_[storage->name] != 1 || productions_in(storage->body)[storage->name] != 1)) {
            links.erase(storage->name);
        }
    }

    void visit(const ir::Provide * /*write*/) override {}

    void visit(const ir::Evaluate *statement) override {
        const ir::Call *marker = ir::Call::as_intrinsic(statement->value, {ir::Call::sliding_window_marker});
        if (marker == nullptr) {
            return;
        }
        const std::string &name = marker->args[0].as<ir::StringImm>()->value;
        // A Func that nothing touches has lost its storage.
        if (markers_[name]++ == 0 && stored_at_.contains(name) && is_a_link(name)) {
            links.emplace(name, loops_.back().node);
        }
        if (!loops_.empty()) {
            loops_.back().has_a_window = true;
        }
    }

    // An outer loop could then fold only the dimension that its own loop folds better.
    bool is_a_link(const std::string &name) const {
        const size_t outside = stored_at_.get(name);
        const ir::Function &func = funcs_.at(name);
        if (loops_.size() < outside + 2 || func.schedule().async() || has_a_fold(func)) {
            return false;
        }
        const std::span<const Loop> passed = std::span(loops_).subspan(outside, loops_.size() - outside - 1);
        const auto is_serial = [](const Loop &loop) { return loop.node->for_type == ir::ForType::Serial; };
        if (std::ranges::none_of(passed, &Loop::has_a_window) || !std::ranges::all_of(passed, is_serial)) {
            return false;
        }
        const Box footprint =
            find_boxes(loops_.back().node->body, {true, true, name, IntervalScope::empty_scope(), {}})[name];
        return std::ranges::count_if(footprint.bounds, [&](const HalideInterval &ends) {
                   return !ends.is_bounded() || std::max(depth_of(ends.min), depth_of(ends.max)) > outside;
               }) == 1;
    }

    const FuncsByName &funcs_;
    std::vector<Loop> loops_;
    ir::Scope<size_t> depths_;
    ir::Scope<size_t> stored_at_;
    std::map<std::string, int> markers_;
};

// Stands where a link's storage belongs.
constexpr std::string_view place_suffix = ".belongs here";

Stmt realized_like(const ir::Realize &storage, const Stmt &body) {
    return ir::Realize::make(
        storage.name, storage.types, storage.memory_type, storage.bounds, storage.condition, body);
}

class Sink : public ir::IRMutator {
public:
    explicit Sink(const Links &links) : links_(links) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        const auto link = links_.find(storage->name);
        if (link == links_.end()) {
            return IRMutator::visit(storage);
        }
        bound_for_[link->second].push_back(storage);
        return ir::HoistedStorage::make(storage->name + std::string(place_suffix), mutate(storage->body));
    }

    Stmt visit(const ir::For *loop) override {
        Stmt result = IRMutator::visit(loop);
        for (const ir::Realize *storage : bound_for_[loop]) {
            result = realized_like(*storage, result);
        }
        return result;
    }

    const Links &links_;
    std::map<const ir::For *, std::vector<const ir::Realize *>> bound_for_;
};

class Raise : public ir::IRMutator {
public:
    explicit Raise(const Links &links) : links_(links) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        if (!links_.contains(storage->name)) {
            return IRMutator::visit(storage);
        }
        folded_[storage->name + std::string(place_suffix)] = storage;
        return mutate(storage->body);
    }

    Stmt visit(const ir::HoistedStorage *place) override {
        if (!place->name.ends_with(place_suffix)) {
            return IRMutator::visit(place);
        }
        const Stmt body = mutate(place->body);
        return realized_like(*folded_.at(place->name), body);
    }

    const Links &links_;
    std::map<std::string, const ir::Realize *> folded_;
};

} // namespace

Stmt folded_link_by_link(const Stmt &stmt, const FuncsByName &funcs,
                         const std::function<Stmt(const Stmt &)> &fold) {
    if (std::ranges::count_if(funcs, [](const auto &entry) { return slides(entry.second); }) < 2) {
        return fold(stmt);
    }
    LinkFinder finder(funcs);
    stmt.accept(&finder);
    return finder.links.empty()
               ? fold(stmt)
               : mutated(Raise(finder.links), fold(mutated(Sink(finder.links), stmt)));
}

} // namespace boundsmith
