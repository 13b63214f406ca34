#include "src/sliding_window/warm_up.h"

#include "src/ir/schedule_forms.h"
#include "src/ranges/slopes.h"
#include "src/ranges/solver.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/fragile_storage.h"
#include "src/sliding_window/overhang.h"

#include <ranges>

namespace boundsmith::sliding {
namespace {

// The least that the lead moves its own way in an iteration, if that is known.
ConstantInterval advance_of(const Window &window, const Survey &survey) {
    const ConstantInterval slope = slope_of(window.lead, survey.loop.name);
    return window.way == Way::rising ? slope : -slope;
}

// An iteration before which the window has reached nothing that `since` needs. Undefined if none is worth
// having.
Expr early_start(const Window &window, const Expr &since, const Survey &survey) {
    const std::string &loop = survey.loop.name;
    const ConstantInterval advance = advance_of(window, survey);
    const bool may_crawl = !(advance >= 1) && has_node<ir::Div>(window.lead, [&](const ir::Div &quotient) {
        return ir::expr_uses_var(quotient.a, loop);
    });
    if (!(advance >= 0) || may_crawl) {
        return {};
    }
    const Expr reached = at(ir::Variable::make(Halide::Int(32), loop) - 1, survey, window.lead);
    const Expr needed = at(since, survey, window.trail);
    const ir::Interval starts = ideal_interval_where(
        ir::simplify(window.way == Way::rising ? reached < needed : reached > needed), loop, Fit::inner);
    if (starts.is_empty() || starts.has_lower_bound() || !starts.has_upper_bound()) {
        return {};
    }
    Expr start = ir::simplify(Halide::min(starts.max, since));
    // A tile that is shifted inwards would reach back from a short first part. Halide starts early even so
    // only where the window moves at every iteration.
    const Overhang overhang = overhang_of(window.func(), window.dimension);
    if (overhang.below() && !(advance >= 1)) {
        return {};
    }
    const auto is_used = [&](const std::string &inner) { return ir::expr_uses_var(start, inner); };
    const bool keeps_a_constant_extent =
        survey.loop.for_type != ir::ForType::Unrolled || ir::is_const(ir::simplify(survey.loop.min - start));
    return keeps_a_constant_extent && !ir::equal(start, survey.loop.min) &&
                   std::ranges::none_of(window.site->inner_loops, is_used)
               ? start
               : Expr();
}

bool reads_nothing(const ir::Function &func) {
    bool found = false;
    for_each_stage(func, [&](const ir::Definition &stage) {
        found = found || std::ranges::any_of(stage.values(), [](const Expr &value) {
                    return has_call(value, [](const ir::Call &call) {
                        return call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image;
                    });
                });
    });
    return !found;
}

class Planner {
public:
    Planner(const Survey &survey, const std::vector<Window> &windows, CallGraph &calls)
        : survey_(survey), windows_(windows), calls_(calls), follows_windows_(overridden_by(windows)) {}

    WarmUp plan() {
        WarmUp plan;
        std::set<std::string> needed;
        for (const Window &window : std::views::reverse(windows_)) {
            const Expr since = first_that_counts(window, plan);
            const Expr start = early_start(window, since, survey_);
            if (start.defined()) {
                plan.starts.emplace(&window, start);
                plan.filled_since.emplace(&window, since);
                plan.early.insert(window.site);
                plan.start = plan.start.defined() ? ir::simplify(Halide::min(plan.start, start)) : start;
                calls_.add_upstream(window.func().name(), needed);
            }
        }
        for (const Site &site : survey_.sites) {
            if (needed.contains(site.func.name())) {
                plan.early.insert(&site);
            }
        }
        for (const Site &site : survey_.sites) {
            if (plan.early.contains(&site) && !(can_run_early(site) && has_its_partners(site, plan))) {
                give_up("starting early would compute more of " + site.func.name() + " than is needed",
                        needed);
                return {};
            }
        }
        Overflows &overflows = SolvingPass::current()->overflows();
        if (plan.start.defined()) {
            const Expr start = ir::substitute_in_all_lets(plan.start);
            if (overflows.may_overflow(start)) {
                const std::optional<Overflows::Exact> exact = overflows.exactly(start);
                if (!exact || !survey_.outside.can_assert) {
                    give_up("an earlier start may overflow", needed);
                    return {};
                }
                plan.start_fits = exact->value > ir::make_const(Halide::Int(64), INT32_MIN);
            }
        }
        return plan;
    }

private:
    // A window in registers goes over all of its region in each iteration. Halide's tests count on another
    // such window to supply that from the start, which is harmless where the other reads nothing.
    Expr first_that_counts(const Window &window, const WarmUp &plan) {
        Expr since = survey_.loop.min;
        for (const auto &[consumer, start] : plan.starts) {
            if (window.rolls && consumer->rolls && reads_nothing(window.func()) &&
                calls_.inputs_of(consumer->func().name()).contains(window.func().name())) {
                since = ir::simplify(Halide::min(since, start));
            }
        }
        return since;
    }

    // Whether it varies only with the new parts of windows.
    bool follows_windows(const Value *value) {
        if (!value->varies || follows_windows_.contains(value)) {
            return true;
        }
        const bool follows =
            value->expr.defined() &&
            std::ranges::all_of(value->uses, [&](const Value *used) { return follows_windows(used); });
        if (follows) {
            follows_windows_.insert(value);
        }
        return follows;
    }

    // Funcs that are computed with each other share their loops, so none can wait while another runs.
    bool has_its_partners(const Site &site, const WarmUp &plan) const {
        return !is_computed_with_another(site.func) ||
               std::ranges::all_of(survey_.sites, [&](const Site &other) {
                   return !is_computed_with_another(other.func) || plan.early.contains(&other);
               });
    }

    // It must then compute nothing that the true iterations would not.
    bool can_run_early(const Site &site) {
        if (site.has_unsteady_lets || site.may_be_skipped) {
            return false;
        }
        const auto window = std::ranges::find(windows_, &site, &Window::site);
        if (window != windows_.end()) {
            return advance_of(*window, survey_) >= 0;
        }
        return std::ranges::all_of(site.regions.back(), [&](const Span &span) {
            return follows_windows(span.min) && follows_windows(span.max);
        });
    }

    // The first iteration then asks more of each producer than any other does.
    void give_up(const std::string &why, const std::set<std::string> &producers) {
        FallBacks::note("the windows along " + survey_.loop.name + " are filled in its first iteration", why);
        for (const std::string &name : producers) {
            if (survey_.productions.contains(name)) {
                allow_any_footprint(calls_.funcs.at(name), calls_.funcs);
            }
        }
    }

    const Survey &survey_;
    const std::vector<Window> &windows_;
    CallGraph &calls_;
    std::unordered_set<const Value *> follows_windows_;
};

} // namespace

WarmUp plan_warm_up(const Survey &survey, const std::vector<Window> &windows, CallGraph &calls) {
    return Planner(survey, windows, calls).plan();
}

} // namespace boundsmith::sliding
