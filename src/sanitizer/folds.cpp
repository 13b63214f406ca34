#include "src/sanitizer/folds.h"

#include "src/ir/halide_version.h"
#include "src/ir/operation.h"
#include "src/ir/schedule_forms.h"
#include "src/sanitizer/ir_forms.h"

namespace boundsmith::sanitizer {
namespace {

// A note on an index would change what Halide can fold. So they go on the values first.
class NotesOnValues : public ir::IRMutator {
public:
    explicit NotesOnValues(const FuncsByName &funcs) : funcs_(funcs) {}

private:
    using IRMutator::visit;

    Stmt visit(const ir::Realize *storage) override {
        if (!slides(funcs_.at(storage->name))) {
            return IRMutator::visit(storage);
        }
        const ir::ScopedBinding<> inside(sliding_, storage->name);
        std::vector<Expr> bounds;
        for (const Halide::Range &range : storage->bounds) {
            bounds.insert(bounds.end(), {range.min, range.extent});
        }
        return ir::Realize::make(storage->name, storage->types, storage->memory_type, storage->bounds,
                                 with_notes(storage->condition, bounds), mutate(storage->body));
    }

    Expr visit(const ir::Call *call) override {
        const Expr read = IRMutator::visit(call);
        return call->call_type == ir::Call::Halide && sliding_.contains(call->name)
                   ? with_notes(read, read.as<ir::Call>()->args)
                   : read;
    }

    Stmt visit(const ir::Provide *write) override {
        const std::vector<Expr> site = mutate(write->args);
        std::vector<Expr> values = mutate(write->values);
        if (sliding_.contains(write->name)) {
            values[0] = with_notes(values[0], site);
        }
        return ir::Provide::make(write->name, values, site, mutate(write->predicate));
    }

    const FuncsByName &funcs_;
    ir::Scope<> sliding_;
};

class NotesOnIndices : public ir::IRMutator {
    using IRMutator::visit;

    static const Expr &value_of(const Expr &noted) { return noted.as<ir::Call>()->args[1]; }

    Stmt visit(const ir::Realize *storage) override {
        const std::vector<Expr> *before = notes_on(storage->condition);
        if (before == nullptr) {
            return IRMutator::visit(storage);
        }
        Halide::Region bounds = storage->bounds;
        std::vector<bool> is_folded;
        for (size_t i = 0; i < bounds.size(); i++) {
            const Expr &min = (*before)[2 * i];
            const Expr &extent = (*before)[2 * i + 1];
            is_folded.push_back(!ir::equal(min, bounds[i].min) || !ir::equal(extent, bounds[i].extent));
            bounds[i].min = is_folded[i] ? with_notes(bounds[i].min, {min, extent}) : bounds[i].min;
        }
        const ir::ScopedBinding<std::vector<bool>> inside(folded_, storage->name, is_folded);
        return ir::Realize::make(storage->name, storage->types, storage->memory_type, bounds,
                                 value_of(storage->condition), mutate(storage->body));
    }

    std::vector<Expr> noted(const std::string &func, const std::vector<Expr> &place, const Expr &carrier) {
        std::vector<Expr> site = mutate(place);
        for (size_t i = 0; i < site.size(); i++) {
            const Expr &coordinate = notes_on(carrier)->at(i);
            if (folded_.get(func)[i] && !has_call(coordinate, has_an_effect)) {
                site[i] = with_notes(site[i], {mutate(coordinate)});
            }
        }
        return site;
    }

    Expr visit(const ir::Call *call) override {
        if (notes_on(call) == nullptr) {
            return IRMutator::visit(call);
        }
        const auto *read = call->args[1].as<ir::Call>();
        return with_arguments(read, noted(read->name, read->args, call));
    }

    Stmt visit(const ir::Provide *write) override {
        if (!folded_.contains(write->name)) {
            return IRMutator::visit(write);
        }
        std::vector<Expr> values = write->values;
        values[0] = value_of(values[0]);
        return ir::Provide::make(write->name, mutate(values),
                                 noted(write->name, write->args, write->values[0]), mutate(write->predicate));
    }

    ir::Scope<std::vector<bool>> folded_;
};

class MissingNotes : public ir::IRVisitor {
public:
    MissingNotes(const std::string &buffer, size_t dimension) : buffer_(buffer), dimension_(dimension) {}

    bool found = false;

private:
    using IRVisitor::visit;

    template <class Node>
    void look_at(const Node *access) {
        found = found || (access->name == buffer_ && notes_on(access->args.at(dimension_)) == nullptr);
        IRVisitor::visit(access);
    }
    void visit(const ir::Provide *write) override { look_at(write); }
    void visit(const ir::Call *call) override { is_read(*call) ? look_at(call) : IRVisitor::visit(call); }

    const std::string &buffer_;
    size_t dimension_;
};

} // namespace

Stmt folded_with_notes(const Stmt &stmt, const FuncsByName &funcs,
                       const std::function<Stmt(const Stmt &)> &fold) {
    return mutated(NotesOnIndices(), fold(mutated(NotesOnValues(funcs), stmt)));
}

bool has_notes_throughout(const ir::Realize &storage, size_t dimension) {
    MissingNotes missing(storage.name, dimension);
    storage.body.accept(&missing);
    return !missing.found;
}

} // namespace boundsmith::sanitizer
