#include "src/sliding_window/survey.h"

#include "src/ir/halide_version.h"
#include "src/ranges/slopes.h"

namespace boundsmith::sliding {
namespace {

constexpr size_t most_nodes = 20'000;

} // namespace

Expr expanded(const Value &value) {
    if (!value.expr.defined()) {
        return ir::Variable::make(Halide::Int(32), value.name);
    }
    if (!value.in_full) {
        std::map<std::string, Expr> meanings;
        const bool has_all = std::ranges::all_of(value.uses, [&](const Value *used) {
            return (meanings[used->name] = expanded(*used)).defined();
        });
        const Expr whole = has_all ? ir::substitute(meanings, value.expr) : Expr();
        value.in_full = has_all && is_no_larger_than(whole, most_nodes) ? ir::simplify(whole) : Expr();
    }
    return *value.in_full;
}

class Survey::Walker : public ir::IRVisitor {
public:
    Walker(Survey &survey, const FuncsByName &funcs)
        : survey_(survey), funcs_(funcs), written_(funcs_written_in(survey.loop.body)) {
        scope_.push(
            survey.loop.name, &survey.values_.emplace_back(Value{.name = survey.loop.name, .varies = true}));
    }

    void walk(const ir::Stmt &stmt) {
        if (stmt.defined()) {
            here_.path.push_back(stmt.get());
            stmt.accept(this);
            here_.path.pop_back();
        }
    }

private:
    using IRVisitor::visit;

    bool is_steady(const ir::Call &call, bool varies) const {
        if (call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image) {
            return !varies && !written_.contains(call.name) && !survey_.productions.contains(call.name);
        }
        return call.is_pure() ||
               call.is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped});
    }

    // Gives whether the expression varies.
    bool note_uses(const Expr &expr, Value &value) {
        if (const auto *variable = expr.as<ir::Variable>()) {
            if (const bool *varies = inner_lets_.find(variable->name)) {
                return *varies;
            }
            const Value *const *used = scope_.find(variable->name);
            if (used == nullptr) {
                if (const Expr *constant = survey_.outside.constants.find(variable->name);
                    constant != nullptr && constant->defined()) {
                    value.uses.push_back(
                        &survey_.values_.emplace_back(Value{.name = variable->name, .expr = *constant}));
                }
                return false;
            }
            if (std::ranges::find(value.uses, *used) == value.uses.end()) {
                value.uses.push_back(*used);
            }
            value.is_steady = value.is_steady && (*used)->is_steady;
            return (*used)->varies;
        }
        if (const auto *let = expr.as<ir::Let>()) {
            const bool value_varies = note_uses(let->value, value);
            const ir::ScopedBinding<bool> binding(inner_lets_, let->name, value_varies);
            return note_uses(let->body, value) || value_varies;
        }
        bool varies = false;
        for_each_child(expr, [&](const Expr &child) { varies = note_uses(child, value) || varies; });
        if (const auto *call = expr.as<ir::Call>()) {
            value.is_steady = value.is_steady && is_steady(*call, varies);
        }
        value.is_steady = value.is_steady && expr.as<ir::Load>() == nullptr;
        return varies;
    }

    const Value *value_of(const Expr &expr, const std::string &name = {}, const ir::LetStmt *let = nullptr) {
        Value &value = survey_.values_.emplace_back(Value{.let = let, .name = name, .expr = expr});
        value.varies = note_uses(expr, value);
        return &value;
    }

    ConstantInterval slope(const Value &value) const {
        const Expr whole = !value.is_steady ? Expr() : value.varies ? expanded(value) : Expr(0);
        return whole.defined() ? slope_of(whole, survey_.loop.name) : ConstantInterval::everything();
    }

    void visit(const ir::LetStmt *let) override {
        const Value *value = value_of(let->value, let->name, let);
        const auto *call = let->value.as<ir::Call>();
        const bool is_harmless = value->is_steady || (call != nullptr && call->name == ir::Call::trace);
        const ir::ScopedValue<bool> unsteady(
            here_.has_unsteady_lets, here_.has_unsteady_lets || !is_harmless);
        const ir::ScopedBinding<const Value *> binding(scope_, let->name, value);
        survey_.let_names.insert(let->name);
        walk(let->body);
    }

    void visit(const ir::IfThenElse *test) override {
        const Value *condition = value_of(test->condition);
        here_.controls.push_back(condition);
        if (!productions_in(test).empty()) {
            const ConstantInterval change = slope(*condition);
            walk_if(change <= 0, test->then_case);
            walk_if(change >= 0, test->else_case);
        } else {
            walk(test->then_case);
            walk(test->else_case);
        }
        here_.controls.pop_back();
    }

    void walk_if(bool never_resumes, const ir::Stmt &branch) {
        const ir::ScopedValue<bool> skipped(here_.may_be_skipped, here_.may_be_skipped || !never_resumes);
        walk(branch);
    }

    void visit(const ir::For *loop) override {
        const Value *min = value_of(loop->min, loop->name);
        const Value *extent = value_of(extent_of(*loop));
        const bool is_rigid =
            loop->for_type == ir::ForType::Unrolled || loop->for_type == ir::ForType::Vectorized;
        if (is_rigid && extent->varies && producing_ != nullptr) {
            producing_->rigid_loops.emplace_back(loop, extent);
        }
        const bool may_have_sites = is_recording_ && !productions_in(loop->body).empty();
        const bool runs_once =
            may_have_sites && expanded(*extent).defined() && ir::is_const_one(expanded(*extent));
        const auto is_invariant = [&](const Value *limit) { return slope(*limit).is_single_point(0); };
        const bool is_entered = may_have_sites && (runs_once || (is_invariant(min) && is_invariant(extent)));

        const ir::ScopedValue<bool> recording(is_recording_, is_entered);
        const ir::ScopedBinding<const Value *> binding(
            scope_, loop->name, runs_once ? min : &survey_.values_.emplace_back(Value{.name = loop->name}));
        here_.controls.insert(here_.controls.end(), {min, extent});
        if (!runs_once) {
            here_.inner_loops.push_back(loop->name);
        }
        walk(loop->body);
        here_.inner_loops.resize(here_.inner_loops.size() - (runs_once ? 0 : 1));
        here_.controls.resize(here_.controls.size() - 2);
    }

    // A region that is defined outside the loop is not overridden there, so it counts as unsteady.
    const Value *end_named(const std::string &name) {
        const Value *const *end = scope_.find(name);
        return end != nullptr ? *end : &survey_.values_.emplace_back(Value{.name = name, .is_steady = false});
    }

    void visit(const ir::ProducerConsumer *stage) override {
        if (!stage->is_producer) {
            walk(stage->body);
            return;
        }
        if (!is_recording_) {
            return;
        }
        Site &site = survey_.sites.emplace_back(here_);
        site.node = stage;
        site.func = funcs_.at(stage->name);
        for (size_t i = 0; i <= site.func.updates().size(); i++) {
            std::vector<Span> &region = site.regions.emplace_back();
            for (const std::string &dimension : site.func.args()) {
                const std::string name = stage->name + ".s" + std::to_string(i) + "." + dimension;
                region.push_back({end_named(name + ".min"), end_named(name + ".max")});
            }
        }
        const ir::ScopedValue<Site *> inside(producing_, &site);
        walk(stage->body);
    }

    void visit(const ir::Block *block) override {
        walk(block->first);
        walk(block->rest);
    }
    void visit(const ir::Realize *storage) override { walk(storage->body); }
    void visit(const ir::HoistedStorage *storage) override { walk(storage->body); }
    void visit(const ir::Prefetch *prefetch) override { walk(prefetch->body); }
    void visit(const ir::Allocate *storage) override { walk(storage->body); }
    void visit(const ir::Atomic *atomic) override { walk(atomic->body); }
    void visit(const ir::Provide * /*write*/) override {}

    Survey &survey_;
    const FuncsByName &funcs_;
    std::set<std::string> written_;
    ir::Scope<const Value *> scope_;
    // Whether each let of the expression in hand varies.
    ir::Scope<bool> inner_lets_;
    Site here_{};
    Site *producing_ = nullptr;
    bool is_recording_ = true;
};

Survey::Survey(const ir::For &surveyed, const Outside &around, const FuncsByName &funcs)
    : loop(surveyed), outside(around), productions(productions_in(surveyed.body)) {
    Walker(*this, funcs).walk(surveyed.body);
}

} // namespace boundsmith::sliding
