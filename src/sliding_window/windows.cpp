#include "src/sliding_window/windows.h"

#include "src/ir/schedule_forms.h"
#include "src/ranges/slopes.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/fragile_storage.h"
#include "src/sliding_window/overhang.h"

namespace boundsmith::sliding {
namespace {

using Halide::MemoryType;

class Finder {
public:
    Finder(const Survey &survey, CallGraph &calls)
        : survey_(survey), calls_(calls), loop_(survey.loop.name) {}

    std::vector<Window> find(const SlidDimensions &candidates) {
        for (const Site &site : survey_.sites) {
            const auto candidate = candidates.find(site.func.name());
            if (candidate == candidates.end()) {
                continue;
            }
            if (std::optional<Window> window = moving_region(site, candidate->second);
                window && may_slide(*window)) {
                window->rolls = can_roll(*window);
                windows_.push_back(*window);
            }
        }
        drop_those_in_changed_loops();
        // A window that is given up may leave another without what its tail reads.
        for (auto window = windows_.begin(); window != windows_.end();) {
            if (make_stores_safe(*window)) {
                window++;
            } else {
                give_up(
                    *window,
                    "its loops store beyond the new part of the window, over values that are still needed");
                windows_.erase(window);
                window = windows_.begin();
            }
        }
        std::ranges::for_each(windows_, [&](const Window &window) { leave_registers_unless_rolled(window); });
        return std::move(windows_);
    }

private:
    void say(const ir::Function &func, const std::string &why) const {
        FallBacks::note(func.name() + " does not slide along " + loop_, why);
    }

    // The folds that the schedule gives may be too small for whole regions.
    void give_up(const Window &window, const std::string &why) {
        say(window.func(), why);
        std::set<std::string> affected{window.func().name()};
        calls_.add_upstream(window.func().name(), affected);
        for (const std::string &name : affected) {
            if (survey_.productions.contains(name)) {
                allow_any_footprint(calls_.funcs.at(name), calls_.funcs);
            }
        }
    }

    // A region that moves along no dimension is computed once, as a window on the last.
    std::optional<size_t> moving_dimension(const std::vector<Span> &region) const {
        std::optional<size_t> moving;
        for (size_t i = 0; i < region.size(); i++) {
            for (const Value *end : {region[i].min, region[i].max}) {
                if (!end->is_steady || !expanded(*end).defined()) {
                    return std::nullopt;
                }
                if (ir::expr_uses_var(expanded(*end), loop_)) {
                    if (moving.value_or(i) != i) {
                        return std::nullopt;
                    }
                    moving = i;
                }
            }
        }
        return moving || region.empty() ? moving : region.size() - 1;
    }

    std::optional<Window> moving_region(const Site &site, const std::set<size_t> &taken) const {
        const std::optional<size_t> dimension = moving_dimension(site.regions.back());
        if (!dimension || taken.contains(*dimension) || !is_pure_in(site.func, *dimension)) {
            return std::nullopt;
        }
        const Expr min = expanded(*site.regions.back()[*dimension].min);
        const Expr max = expanded(*site.regions.back()[*dimension].max);
        const Expr before = ir::Variable::make(Halide::Int(32), loop_) - 1;
        if (ir::can_prove(min > at(before, survey_, max)) || ir::can_prove(max < at(before, survey_, min))) {
            return std::nullopt;
        }
        if (slope_of(min, loop_) >= 0) {
            return Window{&site, *dimension, Way::rising, min, max};
        }
        if (slope_of(max, loop_) <= 0) {
            return Window{&site, *dimension, Way::falling, max, min};
        }
        say(site.func, "its region is not known to move one way");
        return std::nullopt;
    }

    bool may_slide(const Window &window) {
        if (window.site->may_be_skipped) {
            give_up(window, "an iteration may be skipped, and the next would lack its values");
            return false;
        }
        if (window.func().schedule().ring_buffer().defined()) {
            say(window.func(), "it has a ring buffer");
            return false;
        }
        return true;
    }

    bool moves(const Window &window) const {
        return ir::expr_uses_var(window.trail, loop_) || ir::expr_uses_var(window.lead, loop_);
    }

    bool can_roll(const Window &window) const {
        const ir::Function &func = window.func();
        const auto fixes_the_storage = [&](const ir::Bound &bound) {
            return bound.var == func.args()[window.dimension] && bound.extent.defined();
        };
        return func.schedule().memory_type() == MemoryType::Register && window.way == Way::rising &&
               moves(window) && window.site->inner_loops.empty() &&
               survey_.productions.at(func.name()) == 1 && !func.schedule().async() &&
               !is_computed_with_another(func) &&
               std::ranges::none_of(func.schedule().bounds(), fixes_the_storage) &&
               rises_once(func, window.dimension, window.lead - window.trail + 1);
    }

    void leave_registers_unless_rolled(const Window &window) const {
        ir::Function func = window.func();
        if (func.schedule().memory_type() == MemoryType::Register && !window.rolls && moves(window)) {
            func.schedule().memory_type() = MemoryType::Auto;
            FallBacks::note(func.name() + " slides in memory and not in registers",
                            "only a rising window that one pass fills can be moved along in place");
        }
    }

    // A loop or a condition that follows another window no longer is what the survey saw.
    void drop_those_in_changed_loops() {
        std::unordered_set<const Value *> changed = overridden_by(windows_);
        std::unordered_set<const Value *> seen;
        const std::function<bool(const Value *)> is_changed = [&](const Value *value) {
            if (!changed.contains(value) && seen.insert(value).second &&
                std::ranges::any_of(value->uses, is_changed)) {
                changed.insert(value);
            }
            return changed.contains(value);
        };
        std::erase_if(windows_, [&](const Window &window) {
            return std::ranges::any_of(window.site->controls, is_changed);
        });
    }

    bool slides_here(const std::string &name) const {
        return std::ranges::count(windows_, name, [](const Window &window) {
                   return window.func().name();
               }) == survey_.productions.at(name);
    }

    // Whether all that it reads is there for any point of the window, new or not. An extern stage is
    // never asked for the points of a tail.
    bool has_its_inputs(const ir::Function &func, const std::map<std::string, int> &inside) {
        return !has_a_predicated_tail(func) && !func.has_extern_definition() &&
               std::ranges::all_of(calls_.inputs_of(func.name()), [&](const std::string &input) {
                   return !survey_.productions.contains(input) || slides_here(input) ||
                          (inside.contains(input) && has_its_inputs(calls_.funcs.at(input), inside));
               });
    }

    // Whether another site, or another iteration of an inner loop, keeps a window of its own in the storage.
    bool shares_its_storage(const Site &site) const {
        return survey_.productions.at(site.func.name()) > 1 ||
               std::ranges::any_of(site.regions.back(), [&](const Span &span) {
                   return std::ranges::any_of(site.inner_loops, [&](const std::string &loop) {
                       return ir::expr_uses_var(expanded(*span.min), loop) ||
                              ir::expr_uses_var(expanded(*span.max), loop);
                   });
               });
    }

    bool make_stores_safe(Window &window) {
        const ir::Function &func = window.func();
        const bool is_shared = shares_its_storage(*window.site);
        const Overhang overhang = overhang_of(func, window.dimension);
        bool may_clobber = window.way == Way::rising ? overhang.below() : overhang.above;
        for (size_t i = 0; is_shared && i < func.args().size(); i++) {
            const Overhang other = overhang_of(func, i);
            may_clobber = may_clobber || other.above || other.below() || !is_pure_in(func, i);
        }
        const bool stores_the_same_again = func.updates().empty() && !func.has_extern_definition();
        if (window.rolls || !may_clobber ||
            (stores_the_same_again && has_its_inputs(func, productions_in(window.site->node->body)))) {
            return true;
        }
        window.least_extent = overhang.least_extent;
        return !is_shared && window.way == Way::rising && !func.schedule().async() &&
               overhang.least_extent.defined();
    }

    const Survey &survey_;
    CallGraph &calls_;
    const std::string &loop_;
    std::vector<Window> windows_;
};

} // namespace

Expr at(const Expr &iteration, const Survey &survey, const Expr &expr) {
    return ir::substitute(survey.loop.name, iteration, expr);
}

std::unordered_set<const Value *> overridden_by(const std::vector<Window> &windows) {
    std::unordered_set<const Value *> values;
    for (const Window &window : windows) {
        if (window.rolls) {
            continue;
        }
        for (const std::vector<Span> &region : window.site->regions) {
            values.insert({region[window.dimension].min, region[window.dimension].max});
        }
        for (const Span &span : window.site->regions.back()) {
            for (const Value *end : {span.min, span.max}) {
                if (end->varies) {
                    values.insert(end);
                }
            }
        }
    }
    return values;
}

std::vector<Window> find_windows(const Survey &survey, const SlidDimensions &candidates, CallGraph &calls) {
    return Finder(survey, calls).find(candidates);
}

} // namespace boundsmith::sliding
