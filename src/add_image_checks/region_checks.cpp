#include "src/add_image_checks/region_checks.h"

#include "src/add_image_checks/deferred_checks.h"
#include "src/add_image_checks/exact_values.h"
#include "src/bounds/doubts.h"
#include "src/ir/dependencies.h"
#include "src/ir/halide_version.h"
#include "src/ir/overflow_check.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

// It is made only if `needed` holds, or is undefined.
Stmt after_check(const Expr &fits, const std::string &buffer, const Stmt &rest, const Expr &needed = {}) {
    if (!fits.defined()) {
        return rest;
    }
    const Stmt check = overflow_check(fits, buffer);
    return ir::Block::make(needed.defined() ? ir::IfThenElse::make(needed, check) : check, rest);
}

class Regions : public Dependencies {
public:
    // Most pipelines' regions are made of coordinates alone.
    bool may_overflow() const { return has_wild_values_ || !params_.empty(); }

    // That some Param is no small constant. Undefined if a region may overflow even so.
    Expr has_a_large_param() const {
        Expr any = ir::const_false();
        for (const auto &[name, param] : params_) {
            any = any || param < -largest_tame_constant || param > largest_tame_constant;
        }
        return has_wild_values_ ? Expr() : any;
    }

private:
    using Dependencies::visit;

    bool is_wanted_for_itself(const std::string &let) const override { return let.ends_with(".required"); }

    void visit(const ir::Realize *storage) override {
        storage->body.accept(this);
        for (const Halide::Range &dimension : storage->bounds) {
            use(dimension.extent);
        }
    }

    void note(const Expr &node) {
        if (!is_in_use() || !is_wild_source(node)) {
            return;
        }
        if (node.as<ir::Variable>() != nullptr && node.type() == Halide::Int(32)) {
            params_.emplace(node.as<ir::Variable>()->name, node);
        } else {
            has_wild_values_ = true;
        }
    }

    void visit(const ir::Variable *variable) override {
        note(variable);
        Dependencies::visit(variable);
    }
    void visit(const ir::Call *call) override {
        note(call);
        Dependencies::visit(call);
    }
    void visit(const ir::IntImm *literal) override { note(literal); }
    void visit(const ir::UIntImm *literal) override { note(literal); }
    void visit(const ir::FloatImm *literal) override { note(literal); }

    std::map<std::string, Expr> params_;
    bool has_wild_values_ = false;
};

class RegionChecks : public ir::IRMutator {
public:
    RegionChecks(const Regions &regions, bool may_defer) : regions_(regions), may_defer_(may_defer) {}

    using IRMutator::mutate;

    Expr mutate(const Expr &expr) override { return expr; }

private:
    using IRMutator::visit;

    // add_image_checks names what it requires of a buffer `in.extent.0.required`, and then
    // `in.min.0.required`.
    Stmt with_required_check(const std::string &name, const Stmt &body) {
        constexpr std::string_view field = ".min.";
        const size_t at = name.ends_with(".required") ? name.rfind(field) : std::string::npos;
        if (at == std::string::npos) {
            return body;
        }
        const Expr min = ir::Variable::make(Halide::Int(32), name);
        const Expr extent =
            ir::Variable::make(Halide::Int(32), std::string(name).replace(at, field.size(), ".extent."));
        const Expr fits =
            both_hold(both_hold(values_.fits(min), values_.fits(extent)), values_.fits(min + extent - 1));
        return after_check(fits, name.substr(0, at), body);
    }

    Stmt visit(const ir::LetStmt *outermost) override {
        std::vector<std::pair<const ir::LetStmt *, std::vector<std::pair<std::string, Expr>>>> chain;
        for (const auto *let = outermost; let != nullptr; let = let->body.as<ir::LetStmt>()) {
            chain.emplace_back(
                let, values_.bind(let->name, regions_.used.contains(let->value.get()) ? let->value : Expr()));
        }
        Stmt body = mutate(chain.back().first->body);
        for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
            const auto &[let, extras] = *link;
            body = with_required_check(let->name, body);
            values_.unbind(let->name);
            for (auto extra = extras.rbegin(); extra != extras.rend(); ++extra) {
                body = ir::LetStmt::make(
                    extra->first, may_defer_ ? deferred(extra->second) : extra->second, body);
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
        for (const Halide::Range &dimension : storage->bounds) {
            fits = both_hold(fits, values_.fits(dimension.extent));
        }
        const ir::ScopedBinding<Expr> pending(extents_fit_, storage->name, fits);
        return IRMutator::visit(storage);
    }

    // Inside the producer, so that a stage which is skipped is not checked. That may be a hot loop.
    Stmt visit(const ir::ProducerConsumer *stage) override {
        const Expr *found = stage->is_producer ? extents_fit_.find(stage->name) : nullptr;
        if (found == nullptr || !found->defined()) {
            return IRMutator::visit(stage);
        }
        const Expr fits = *found;
        return ir::ProducerConsumer::make_produce(
            stage->name, after_check(fits, stage->name, mutate(stage->body), regions_.has_a_large_param()));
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
    return regions.may_overflow() ? mutated(RegionChecks(regions, may_defer), stmt) : stmt;
}

} // namespace boundsmith
