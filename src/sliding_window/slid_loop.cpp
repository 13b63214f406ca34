#include "src/sliding_window/slid_loop.h"

#include "src/ir/halide_version.h"
#include "src/ir/overflow_check.h"
#include "src/ir/schedule_forms.h"
#include "src/sliding_window/overhang.h"
#include "src/sliding_window/rolling.h"

#include <span>

namespace boundsmith::sliding {
namespace {

using ir::Stmt;

Expr named(const std::string &name) {
    return ir::Variable::make(Halide::Int(32), name);
}

// The simplifier does not set the sides of a shifted tile's two ends against each other.
bool is_at_most(const Expr &a, const Expr &b, int depth = 3) {
    if (ir::can_prove(a <= b)) {
        return true;
    }
    const auto *sum = b.as<ir::Add>();
    const bool has_an_offset = sum != nullptr && ir::is_const(sum->b);
    const Expr offset = has_an_offset ? sum->b : 0;
    if (const auto *least = (has_an_offset ? sum->a : b).as<ir::Min>(); least != nullptr && depth > 0) {
        return is_at_most(a, least->a + offset, depth - 1) && is_at_most(a, least->b + offset, depth - 1);
    }
    const auto *least = a.as<ir::Min>();
    return least != nullptr && depth > 0 &&
           (is_at_most(least->a, b, depth - 1) || is_at_most(least->b, b, depth - 1));
}

// Gives a second name to each value from outside the loop that a let in its body may hide.
class Aliases : public ir::IRMutator {
public:
    explicit Aliases(const Survey &survey) : survey_(survey) {}

    Stmt defined_around(Stmt loop) const {
        for (const auto &[alias, original] : made_) {
            loop = ir::LetStmt::make(alias, original, loop);
        }
        return loop;
    }

private:
    using IRMutator::visit;

    Expr visit(const ir::Let *let) override {
        const Expr value = mutate(let->value);
        const ir::ScopedBinding<> own(own_names_, let->name);
        return ir::Let::make(let->name, value, mutate(let->body));
    }

    Expr visit(const ir::Variable *variable) override {
        if (own_names_.contains(variable->name) || !survey_.let_names.contains(variable->name)) {
            return variable;
        }
        const std::string alias = variable->name + ".outside." + survey_.loop.name;
        made_.emplace(alias, variable);
        return ir::Variable::make(variable->type, alias);
    }

    const Survey &survey_;
    ir::Scope<> own_names_;
    std::map<std::string, Expr> made_;
};

// A producer that waits for its own start needs no limit on its new part. Halide can fold one that rounds its
// part up only if it sees that the part has a constant size.
struct OwnStart {
    Expr has_started;
    std::string end_name;
    Expr end;
};

struct Changes {
    std::map<const ir::ProducerConsumer *, OwnStart> own_starts;
    std::map<const ir::LetStmt *, Expr> values;
    std::map<const ir::For *, Expr> greatest_extents;
    // What an early iteration runs, and what encloses that. All else waits for `has_started`, if it is
    // defined.
    std::unordered_set<const ir::IRNode *> early;
    std::unordered_set<const ir::IRNode *> around_early;
    Expr has_started;
    std::string old_name;
    std::string new_name;
};

class Changer : public ir::IRMutator {
public:
    explicit Changer(const Changes &changes)
        : changes_(changes), is_settled_(!changes.has_started.defined()) {}

    using IRMutator::mutate;
    Expr mutate(const Expr &expr) override { return expr; }

    Stmt mutate(const Stmt &stmt) override {
        const bool is_early = changes_.early.contains(stmt.get());
        if (!stmt.defined() || is_settled_ || (!is_early && changes_.around_early.contains(stmt.get()))) {
            return IRMutator::mutate(stmt);
        }
        const ir::ScopedValue<bool> settled(is_settled_, true);
        Stmt changed = IRMutator::mutate(stmt);
        if (is_early) {
            return changed;
        }
        // An async Func's semaphores go around these nodes, and its two halves must count the same
        // iterations.
        const auto *stage = changed.as<ir::ProducerConsumer>();
        const Stmt guarded =
            ir::IfThenElse::make(changes_.has_started, stage != nullptr ? stage->body : changed);
        return stage != nullptr ? ir::ProducerConsumer::make(stage->name, stage->is_producer, guarded)
                                : guarded;
    }

private:
    using IRMutator::visit;

    Stmt visit(const ir::LetStmt *let) override {
        const auto value = changes_.values.find(let);
        return value == changes_.values.end()
                   ? IRMutator::visit(let)
                   : ir::LetStmt::make(let->name, value->second, mutate(let->body));
    }

    Stmt visit(const ir::ProducerConsumer *stage) override {
        const auto own = changes_.own_starts.find(stage);
        if (own == changes_.own_starts.end()) {
            return IRMutator::visit(stage);
        }
        const auto &[has_started, name, end] = own->second;
        return ir::ProducerConsumer::make_produce(
            stage->name,
            ir::IfThenElse::make(has_started, ir::LetStmt::make(name, end, mutate(stage->body))));
    }

    Stmt visit(const ir::For *loop) override {
        const auto most = changes_.greatest_extents.find(loop);
        if (most == changes_.greatest_extents.end()) {
            return IRMutator::visit(loop);
        }
        return make_loop(loop->name, loop->min, Halide::min(extent_of(*loop), most->second), loop->for_type,
                         loop->partition_policy, loop->device_api, mutate(loop->body));
    }

    Stmt visit(const ir::Prefetch *prefetch) override {
        ir::PrefetchDirective directive = prefetch->prefetch;
        for (std::string *loop : {&directive.at, &directive.from}) {
            *loop = *loop == changes_.old_name ? changes_.new_name : *loop;
        }
        return ir::Prefetch::make(prefetch->name, prefetch->types, prefetch->bounds, directive,
                                  prefetch->condition, mutate(prefetch->body));
    }

    const Changes &changes_;
    // Whether it has been decided when the statement in hand runs.
    bool is_settled_;
};

class Rewriter {
public:
    Rewriter(const Survey &survey, const std::vector<Window> &windows, const WarmUp &warm_up)
        : survey_(survey), loop_(survey.loop), windows_(windows), warm_up_(warm_up), aliases_(survey),
          // Later passes take a loop's range from lets of its name, so one that starts early needs another.
          name_(warm_up.start.defined() ? loop_.name + ".$n" : loop_.name), iteration_(named(loop_.name)) {}

    Stmt rewrite(const std::function<Stmt(const Stmt &)> &finish) {
        changes_ = {.old_name = loop_.name, .new_name = name_};
        if (warm_up_.start.defined()) {
            changes_.has_started = Halide::likely_if_innermost(loop_.min <= iteration_);
        }
        for (const Site *site : warm_up_.early) {
            changes_.early.insert(site->node);
            changes_.around_early.insert(site->path.begin(), site->path.end());
        }
        std::vector<Roll> rolls;
        for (const Window &window : windows_) {
            if (window.rolls) {
                rolls.push_back({window.func(), window.dimension, inside(window.trail),
                                 inside(before(window.trail)), inside(first_new(window))});
            } else {
                shrink_to_the_new_part(window);
            }
        }
        Stmt body = mutated(Changer(changes_), loop_.body);
        for (const Roll &roll : rolls) {
            body = rolled(body, roll);
        }
        return aliases_.defined_around(loop_around(with_markers(finish(body))));
    }

private:
    Expr inside(const Expr &expr) { return mutated(aliases_, ir::simplify(expr)); }
    Expr before(const Expr &expr) const { return at(iteration_ - 1, survey_, expr); }

    bool has_followers(const Window &window) const {
        return std::ranges::any_of(survey_.sites, [&](const Site &site) {
            return &site != window.site &&
                   std::ranges::find(windows_, &site, &Window::site) == windows_.end();
        });
    }

    // The end of the new part that faces the old.
    Expr first_new(const Window &window, bool has_started = false) const {
        const Way way = window.way;
        const auto is_inside = [&](const Expr &end, const Expr &limit) {
            return way == Way::rising ? is_at_most(limit, end) : is_at_most(end, limit);
        };
        const auto filled = warm_up_.filled_since.find(&window);
        const bool is_filled = filled != warm_up_.filled_since.end();
        const bool is_early = warm_up_.early.contains(window.site);
        const Expr first_needed = at(is_filled ? filled->second : loop_.min, survey_, window.trail);

        Expr end = window::past(way, before(window.lead));
        const bool may_pass_the_first =
            !has_started && (is_early || !is_inside(window::past(way, window.lead), window.trail));
        const auto held = [&](Expr wanted, bool to_the_region) {
            if (to_the_region && !is_inside(wanted, window.trail)) {
                wanted = window::within(way, wanted, window.trail);
            }
            return may_pass_the_first ? window::within(way, wanted, first_needed) : wanted;
        };
        // The greatest extent of a rigid loop is that of the whole region.
        const bool is_capped = !window.site->rigid_loops.empty();
        if (!window.least_extent.defined()) {
            end = held(end, is_capped);
        } else if (is_capped || has_followers(window)) {
            end = held(window::widened(end, window.lead, window.least_extent), true);
        } else {
            end = window::widened(held(end, false), window.lead, window.least_extent);
        }
        if (is_filled) {
            return end;
        }
        // Halide's storage folding knows this form.
        return Halide::select(iteration_ <= (is_early ? named(name_ + loop_min_suffix) : loop_.min),
                              is_early ? first_needed : window.trail, Halide::likely_if_innermost(end));
    }

    void wait_for_its_own_start(const Window &window, const std::string &end_name) {
        const ir::Function &func = window.func();
        const auto start = warm_up_.starts.find(&window);
        if (start == warm_up_.starts.end() || !func.has_pure_definition() || func.has_update_definition() ||
            is_computed_with_another(func) || window.least_extent.defined() ||
            !overhang_of(func, window.dimension).above) {
            return;
        }
        const Expr first = window::past(window.way, at(start->second - 1, survey_, window.lead));
        if (ir::can_prove(first == at(warm_up_.filled_since.at(&window), survey_, window.trail))) {
            changes_.own_starts[window.site->node] = {
                Halide::likely_if_innermost(inside(start->second) <= iteration_), end_name,
                inside(first_new(window, true))};
        }
    }

    void shrink_to_the_new_part(const Window &window) {
        const std::vector<Span> &region = window.site->regions.back();
        // What these were worked out from may shrink too.
        for (const Span &span : region) {
            for (const Value *end : {span.min, span.max}) {
                if (end->varies) {
                    changes_.values[end->let] = inside(expanded(*end));
                }
            }
        }
        const Span &moving = region[window.dimension];
        changes_.values[(window.way == Way::rising ? moving.max : moving.min)->let] = inside(window.lead);
        changes_.values[(window.way == Way::rising ? moving.min : moving.max)->let] =
            inside(first_new(window));
        wait_for_its_own_start(window, (window.way == Way::rising ? moving.min : moving.max)->name);
        for (const std::vector<Span> &earlier :
             std::span(window.site->regions).first(window.func().updates().size())) {
            changes_.values[earlier[window.dimension].min->let] = named(moving.min->name);
            changes_.values[earlier[window.dimension].max->let] = named(moving.max->name);
        }
        for (const auto &[loop, extent] : window.site->rigid_loops) {
            const Expr whole = expanded(*extent);
            const Expr most =
                whole.defined()
                    ? ir::find_constant_bound(ir::bound_correlated_differences(whole), ir::Direction::Upper)
                    : Expr();
            if (most.defined()) {
                changes_.greatest_extents.emplace(loop, most);
            }
        }
    }

    // They tell storage folding that values are kept from one iteration to the next.
    Stmt with_markers(Stmt body) const {
        for (const Window &window : windows_) {
            const Expr marker = ir::Call::make(
                Halide::Int(32), ir::Call::sliding_window_marker, {Expr(window.func().name()), iteration_},
                ir::Call::Intrinsic);
            body = ir::Block::make(ir::Evaluate::make(marker), body);
        }
        return body;
    }

    Stmt loop_around(const Stmt &body) const {
        if (!warm_up_.start.defined()) {
            return loop_like(loop_, name_, body);
        }
        const std::string min = name_ + loop_min_suffix;
        const std::string extent = name_ + loop_extent_suffix;
        Stmt loop = make_loop(name_, named(min), named(extent), loop_.for_type, loop_.partition_policy,
                              loop_.device_api, ir::LetStmt::make(loop_.name, named(name_), body));
        const Expr last = loops_hold_their_last ? last_of(loop_) : named(loop_.name + loop_max_suffix);
        loop = ir::LetStmt::make(name_ + loop_max_suffix, last, loop);
        loop = ir::LetStmt::make(extent, last - named(min) + 1, loop);
        loop = ir::LetStmt::make(min, warm_up_.start, loop);
        if (!warm_up_.start_fits.defined()) {
            return loop;
        }
        return ir::Block::make(overflow_check(warm_up_.start_fits, windows_.front().func().name()), loop);
    }

    const Survey &survey_;
    const ir::For &loop_;
    const std::vector<Window> &windows_;
    const WarmUp &warm_up_;
    Aliases aliases_;
    std::string name_;
    Expr iteration_;
    Changes changes_;
};

} // namespace

Stmt slid_loop(const Survey &survey, const std::vector<Window> &windows, const WarmUp &warm_up,
               const std::function<Stmt(const Stmt &)> &finish) {
    return Rewriter(survey, windows, warm_up).rewrite(finish);
}

} // namespace boundsmith::sliding
