#include "verifier/statements/marks.h"

#include "src/ir/extern_inputs.h"
#include "src/ir/halide_version.h"
#include "src/ir/operation.h"
#include "src/ir/schedule_forms.h"
#include "src/repairs/async_producers.h"

#include <charconv>
#include <deque>
#include <ranges>

namespace boundsmith::marks {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Stmt marked(const char *mark, const std::vector<Expr> &arguments, const Stmt &stmt) {
    return ir::Block::make(
        ir::Evaluate::make(ir::Call::make(Halide::Int(32), mark, arguments, ir::Call::Extern)), stmt);
}

// Says, where each bound of a reduction's loop is defined, what its RDom has for that bound.
class ReductionMarker : public ir::IRMutator {
public:
    explicit ReductionMarker(const std::map<std::string, ir::Function> &funcs) {
        for (const auto &[name, func] : funcs) {
            for (size_t i = 0; i < func.updates().size(); i++) {
                // A specialization may have been given another domain by rfactor.
                const ir::Definition &update = func.updates()[i];
                if (!update.specializations().empty()) {
                    continue;
                }
                for (const ir::ReductionVariable &range : update.schedule().rvars()) {
                    const std::string loop = name + ".s" + std::to_string(i + 1) + "." + range.var;
                    bounds_[loop + loop_min_suffix] = {name, range.min};
                    bounds_[loop + loop_max_suffix] = {name, range.min + range.extent - 1};
                }
            }
        }
    }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *let) override {
        Stmt body = mutate(let->body);
        if (const auto bound = bounds_.find(let->name); bound != bounds_.end()) {
            const std::vector<Expr> arguments{
                bound->second.first, let->name, ir::Variable::make(Halide::Int(32), let->name),
                bound->second.second};
            body = marked(reduction_bound, arguments, body);
        }
        return ir::LetStmt::make(let->name, let->value, body);
    }

    std::map<std::string, std::pair<std::string, Expr>> bounds_;
};

// For each Func, its storage's bounds and its accesses' indices, in the order of the text.
class Layouts : public ir::IRVisitor {
public:
    std::map<std::string, std::deque<Halide::Region>> bounds;
    std::map<std::string, std::deque<std::vector<Expr>>> sites;

private:
    using IRVisitor::visit;

    void visit(const ir::Realize *storage) override {
        bounds[storage->name].push_back(storage->bounds);
        IRVisitor::visit(storage);
    }
    void visit(const ir::Provide *store) override {
        IRVisitor::visit(store);
        sites[store->name].push_back(store->args);
    }
    void visit(const ir::Call *call) override {
        IRVisitor::visit(call);
        if (call->call_type == ir::Call::Halide) {
            sites[call->name].push_back(call->args);
        }
    }
};

template <class Item>
Item taken_from(std::deque<Item> &items) {
    if (items.empty()) {
        return {};
    }
    Item first = std::move(items.front());
    items.pop_front();
    return first;
}

// A fold by one leaves no trace of the index, so that is taken from the same access before the pass.
class FoldMarker : public ir::IRMutator {
public:
    explicit FoldMarker(const Stmt &before) { before.accept(&unfolded_); }

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        const Halide::Region before = taken_from(unfolded_.bounds[storage->name]);
        std::map<size_t, Expr> factors;
        for (size_t i = 0; i < before.size(); i++) {
            if (!ir::equal(before[i].extent, storage->bounds.at(i).extent) ||
                !ir::equal(before[i].min, storage->bounds[i].min)) {
                factors.emplace(i, storage->bounds[i].extent);
            }
        }
        const ir::ScopedBinding<std::map<size_t, Expr>> binding(factors_, storage->name, factors);
        return IRMutator::visit(storage);
    }

    std::vector<Expr> with_marks(const std::string &func, std::vector<Expr> site) {
        const std::vector<Expr> before = taken_from(unfolded_.sites[func]);
        const std::map<size_t, Expr> *factors = factors_.find(func);
        for (const auto &[i, factor] : factors != nullptr ? *factors : std::map<size_t, Expr>()) {
            const auto *fold = site.at(i).as<ir::Mod>();
            // Of a point that is not known, nothing is proved.
            const Expr point =
                fold != nullptr && ir::equal(fold->b, factor) ? fold->a
                : i < before.size()
                    ? before[i]
                    : ir::Call::make(Halide::Int(32), "any", {}, ir::Call::Extern);
            site[i] = ir::Call::make(Halide::Int(32), unfolded, {site[i], point}, ir::Call::Extern);
        }
        return site;
    }

    Stmt visit(const ir::Provide *store) override {
        const Expr predicate = mutate(store->predicate);
        const std::vector<Expr> values = mutate(store->values);
        const std::vector<Expr> site = mutate(store->args);
        return ir::Provide::make(store->name, values, with_marks(store->name, site), predicate);
    }

    Expr visit(const ir::Call *call) override {
        return call->call_type == ir::Call::Halide
                   ? with_arguments(call, with_marks(call->name, mutate(call->args)))
                   : IRMutator::visit(call);
    }

    Layouts unfolded_;
    ir::Scope<std::map<size_t, Expr>> factors_;
};

// Halide makes a name unique by adding to it, as in "f.s0.x.min_2".
std::string before_it_was_unique(const std::string &name) {
    const size_t mark = name.find_last_not_of("0123456789");
    return mark + 1 < name.size() && name[mark] == '_' ? name.substr(0, mark) : name;
}

class ProductionMarker : public ir::IRMutator {
public:
    explicit ProductionMarker(const FuncsByName &funcs)
        : funcs_(funcs), handed_on_(read_by_extern_stages(funcs)) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *let) override {
        std::vector<size_t> &namesakes = definitions_[before_it_was_unique(let->name)];
        namesakes.push_back(names_.size());
        Stmt result = within(let);
        namesakes.pop_back();
        return result;
    }
    Stmt visit(const ir::For *loop) override { return within(loop); }

    template <class Binder>
    Stmt within(const Binder *binder) {
        names_.push_back(binder->name);
        Stmt result = IRMutator::visit(binder);
        names_.pop_back();
        return result;
    }

    // A stage's own variables and loops are the nearest to its stores that bear the Func's name. One that has
    // none is taken for the last stage seen, or for an update if it reads its own Func.
    Stmt visit(const ir::Provide *store) override {
        const std::string prefix = store->name + ".s";
        auto &[first_name, number] = producing_[store->name];
        const bool is_named = std::ranges::any_of(
            std::views::reverse(std::span(names_).subspan(first_name)), [&](std::string_view name) {
                // The bounds of every stage's loops lie around all stages.
                return name.starts_with(prefix) && !name.substr(name.rfind('.') + 1).starts_with("loop_") &&
                       std::from_chars(name.data() + prefix.size(), name.end(), number).ec == std::errc();
            });
        const auto reads_its_func = [&](const Expr &value) {
            return has_call(value, [&](const ir::Call &call) { return call.name == store->name; });
        };
        number =
            !is_named && std::ranges::any_of(store->values, reads_its_func) ? std::max(number, 1) : number;
        return marked(stage, {number}, store);
    }

    // A region that is worked out inside another Func's tail has points that the regions further out do not.
    template <class Tighter>
    Expr end_named(const std::string &name, const std::string &func) {
        const auto variable = [](std::string_view text) {
            return ir::Variable::make(Halide::Int(32), std::string(text));
        };
        const std::vector<size_t> &namesakes = definitions_[name];
        Expr end = variable(namesakes.empty() ? name : names_[namesakes.back()]);
        for (size_t i = 0; may_be_in_a_tail_ && allocated_.contains(func) && i + 1 < namesakes.size(); i++) {
            end = namesakes[i] < allocated_.get(func)
                      ? Tighter::make(end, variable(names_[namesakes[i]]))
                      : end;
        }
        return end;
    }

    std::vector<Expr> region_of(const ir::Function &func, size_t number) {
        std::vector<Expr> region{func.name()};
        for (size_t i = 0; i < func.args().size(); i++) {
            bool is_pure = true;
            if (number > 0) {
                for_each_variant(func.updates()[number - 1], [&](const ir::Definition &update) {
                    const auto *index = update.args()[i].as<ir::Variable>();
                    is_pure = is_pure && index != nullptr && index->name == func.args()[i];
                });
            }
            region.emplace_back(is_pure ? 1 : 0);
            const std::string name = func.name() + ".s" + std::to_string(number) + "." + func.args()[i];
            region.push_back(end_named<ir::Max>(name + ".min", func.name()));
            region.push_back(end_named<ir::Min>(name + ".max", func.name()));
        }
        return region;
    }

    Stmt visit(const ir::ProducerConsumer *node) override {
        if (node->is_producer) {
            producing_[node->name] = {names_.size(), 0};
        }
        const bool was_in_a_tail = may_be_in_a_tail_;
        may_be_in_a_tail_ =
            was_in_a_tail ||
            (node->is_producer &&
             (allocated_.contains(node->name) || has_a_predicated_tail(funcs_.at(node->name))));
        Stmt body = mutate(node->body);
        may_be_in_a_tail_ = was_in_a_tail;
        if (node->is_producer) {
            const ir::Function &func = funcs_.at(node->name);
            for (size_t number = func.updates().size() + 1; number-- > 0;) {
                body = marked(meant_region, region_of(func, number), body);
            }
            const bool reads_a_buffer =
                !std::ranges::all_of(func.extern_arguments(), &Halide::ExternFuncArgument::is_expr);
            // An output that starts as undef keeps what its caller put there.
            const bool is_given =
                func.has_extern_definition() ||
                (!allocated_.contains(node->name) &&
                 std::ranges::any_of(func.values(), [](const Expr &value) {
                     return has_call(value, [](const ir::Call &call) {
                         return call.is_intrinsic(ir::Call::undef);
                     });
                 }));
            body = marked(
                production,
                {node->name, is_given ? 1 : 0, handed_on_.contains(node->name) ? 1 : 0,
                 reads_a_buffer ? 1 : 0},
                body);
        }
        return ir::ProducerConsumer::make(node->name, node->is_producer, body);
    }

    Stmt visit(const ir::Realize *storage) override {
        const ir::ScopedBinding<size_t> binding(allocated_, storage->name, names_.size());
        const ir::Function &func = funcs_.at(storage->name);
        Halide::Region bounds = storage->bounds;
        std::vector<Stmt> parts;
        std::vector<Expr> order;
        for (const ir::StorageDim &dimension : func.schedule().storage_dims()) {
            const auto position = std::ranges::find(func.args(), dimension.var) - func.args().begin();
            order.emplace_back(static_cast<int>(position));
            if (dimension.bound.defined()) {
                Expr &extent = bounds.at(static_cast<size_t>(position)).extent;
                parts.push_back(ir::AssertStmt::make(
                    extent <= dimension.bound,
                    ir::Call::make(Halide::Int(32), "halide_error_storage_bound_too_small", {func.name()},
                                   ir::Call::Extern)));
                extent = dimension.bound;
            }
        }
        parts.push_back(ir::Realize::make(
            storage->name, storage->types, storage->memory_type, bounds, storage->condition,
            marked(storage_order, order, mutate(storage->body))));
        return ir::Block::make(parts);
    }

    const FuncsByName &funcs_;
    std::set<std::string> handed_on_;
    // These hold positions in `names_`, which has the lets and loops around the statement in hand.
    std::map<std::string, std::vector<size_t>> definitions_;
    ir::Scope<size_t> allocated_;
    // With the number of the last stage seen.
    std::map<std::string, std::pair<size_t, int>> producing_;
    bool may_be_in_a_tail_ = false;
    std::vector<std::string_view> names_;
};

// A clamp of a float changes it by no more than rounding does.
class ValueBoundsMarker : public ir::IRMutator {
public:
    explicit ValueBoundsMarker(const ir::FuncValueBounds &values) : values_(values) {}

private:
    using IRMutator::visit;

    Expr visit(const ir::Call *call) override {
        Expr read = IRMutator::visit(call);
        const auto found = values_.find({call->name, call->value_index});
        if (call->call_type != ir::Call::Halide || call->type.is_float() || found == values_.end() ||
            !found->second.is_bounded()) {
            return read;
        }
        return ir::Call::make(
            read.type(), value_bounds, {read, found->second.min, found->second.max}, ir::Call::Extern);
    }

    const ir::FuncValueBounds &values_;
};

class UnsoundProducerMarker : public ir::IRMutator {
public:
    explicit UnsoundProducerMarker(std::map<std::string, std::string> faults) : faults_(std::move(faults)) {}

private:
    using IRMutator::visit;

    Stmt visit(const ir::ProducerConsumer *stage) override {
        const auto fault = faults_.find(stage->name);
        return stage->is_producer && fault != faults_.end()
                   ? ir::ProducerConsumer::make_produce(
                         stage->name,
                         marked(unsound_producer, {stage->name, fault->second}, mutate(stage->body)))
                   : IRMutator::visit(stage);
    }

    std::map<std::string, std::string> faults_;
};

} // namespace

Stmt with_unsound_producers(const Stmt &stmt, const FuncsByName &funcs) {
    return mutated(UnsoundProducerMarker(unsound_producers(stmt, funcs)), stmt);
}

Stmt with_value_bounds(const Stmt &stmt, const ir::FuncValueBounds &values) {
    return values.empty() ? stmt : mutated(ValueBoundsMarker(values), stmt);
}

Stmt with_reduction_bounds(const Stmt &stmt, const FuncsByName &funcs) {
    return mutated(ReductionMarker(funcs), stmt);
}

Stmt with_productions(const Stmt &folded, const Stmt &before, const FuncsByName &funcs) {
    return mutated(ProductionMarker(funcs), mutated(FoldMarker(before), folded));
}

} // namespace boundsmith::marks
