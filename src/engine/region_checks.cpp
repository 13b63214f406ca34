#include "src/engine/region_checks.h"

#include "src/engine/deferred_checks.h"
#include "src/engine/dependencies.h"
#include "src/engine/exact_values.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Stmt after_check(const Expr &fits, const std::string &buffer, const Stmt &rest) {
    if (!fits.defined()) {
        return rest;
    }
    const Expr error = ir::Call::make(
        Halide::Int(32), "halide_error_requirement_failed",
        {Expr("the region of " + buffer + " fits int32"),
         Expr("boundsmith: the bounds of " + buffer + " overflow int32 with these arguments.")},
        ir::Call::Extern);
    return ir::Block::make(ir::AssertStmt::make(fits, error), rest);
}

class Regions : public Dependencies {
public:
    // Most pipelines' regions are made of coordinates alone.
    bool may_overflow = false;

private:
    using Dependencies::visit;

    bool is_wanted_for_itself(const std::string &let) const override { return let.ends_with(".required"); }

    void visit(const ir::Realize *storage) override {
        storage->body.accept(this);
        for (const Halide::Range &side : storage->bounds) {
            use(side.extent);
        }
    }

    template <class Node>
    void note(const Node *node) {
        may_overflow |= is_in_use() && is_wild_source(node);
    }

    void visit(const ir::Variable *variable) override {
        note(variable);
        Dependencies::visit(variable);
    }
    void visit(const ir::Call *call) override {
        note(call);
        Dependencies::visit(call);
    }
    void visit(const ir::Cast *cast) override {
        note(cast);
        Dependencies::visit(cast);
    }
    void visit(const ir::IntImm *literal) override { note(literal); }
};

class RegionChecks : public ir::IRMutator {
public:
    RegionChecks(const Regions &regions, bool may_defer) : regions_(regions), may_defer_(may_defer) {}

    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    // add_image_checks names what it requires of a buffer `in.extent.0.required`, and then `in.min.0.required`.
    Stmt with_required_check(const std::string &name, const Stmt &body) {
        constexpr std::string_view field = ".min.";
        const size_t at = name.ends_with(".required") ? name.rfind(field) : std::string::npos;
        if (at == std::string::npos) {
            return body;
        }
        const Expr min = ir::Variable::make(Halide::Int(32), name);
        const Expr extent =
            ir::Variable::make(Halide::Int(32), std::string(name).replace(at, field.size(), ".extent."));
        const Expr fits = both_hold(both_hold(values_.fits(min), values_.fits(extent)), values_.fits(min + extent - 1));
        return after_check(fits, name.substr(0, at), body);
    }

    Stmt visit(const ir::LetStmt *outermost) override {
        std::vector<std::pair<const ir::LetStmt *, std::vector<std::pair<std::string, Expr>>>> chain;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            chain.emplace_back(let, values_.bind(let->name, regions_.used.contains(let->value.get()) ? let->value : Expr()));
        }
        Stmt body = mutate(chain.back().first->body);
        for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
            const auto &[let, extras] = *link;
            body = with_required_check(let->name, body);
            values_.unbind(let->name);
            for (auto extra = extras.rbegin(); extra != extras.rend(); ++extra) {
                body = ir::LetStmt::make(extra->first, may_defer_ ? deferred(extra->second) : extra->second, body);
            }
            body = body.same_as(let->body) ? let : ir::LetStmt::make(let->name, let->value, body);
        }
        return body;
    }

    // Neither a kernel nor a vector can fail an assertion.
    Stmt visit(const ir::For *loop) override {
        const bool is_on_host =
            loop->device_api == Halide::DeviceAPI::None || loop->device_api == Halide::DeviceAPI::Host;
        return is_on_host && loop->for_type != ir::ForType::Vectorized ? IRMutator::visit(loop) : loop;
    }

    Stmt visit(const ir::Realize *storage) override {
        Expr fits;
        for (const Halide::Range &side : storage->bounds) {
            fits = both_hold(fits, values_.fits(side.extent));
        }
        const ir::ScopedBinding<Expr> pending(extents_fit_, storage->name, fits);
        return IRMutator::visit(storage);
    }

    // Inside the producer, so that a stage which is skipped is not checked.
    Stmt visit(const ir::ProducerConsumer *stage) override {
        const Expr *found = stage->is_producer ? extents_fit_.find(stage->name) : nullptr;
        if (found == nullptr || !found->defined()) {
            return IRMutator::visit(stage);
        }
        const Expr fits = *found;
        return ir::ProducerConsumer::make_produce(stage->name, after_check(fits, stage->name, mutate(stage->body)));
    }

    const Regions &regions_;
    bool may_defer_;
    ExactValues values_;
    ir::Scope<Expr> extents_fit_;
};

} // namespace

Stmt check_regions_fit(const Stmt &stmt, bool may_defer) {
    begin_deferring();
    Regions regions;
    stmt.accept(&regions);
    return regions.may_overflow ? RegionChecks(regions, may_defer).mutate(stmt) : stmt;
}

} // namespace boundsmith
