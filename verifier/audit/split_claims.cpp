#include "verifier/audit/split_claims.h"

#include "src/boxes/box_walker.h"
#include "src/ir/halide_version.h"
#include "verifier/statements/statement_evaluator.h"
#include "verifier/statements/symbolic_run.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::TailStrategy;
using ir::Split;

// A store has an effect unless it is blended away, or its load was predicated off.
enum class Visit : uint8_t { load, store, effect };

bool is_guarded(const Split &split, Visit visit) {
    return split.split_type != Split::SplitVar || split.tail == TailStrategy::GuardWithIf ||
           split.tail == TailStrategy::Predicate ||
           (split.tail == TailStrategy::PredicateLoads && visit != Visit::store) ||
           (split.tail == TailStrategy::PredicateStores && visit != Visit::load);
}

// How far below and above its range a variable may go.
struct Allowance {
    Expr below = 0;
    Expr above = 0;
};

// This is the specification, and owes nothing to how Halide splits.
Allowance allowance_of(const Split &split, Visit visit, const Expr &extent, const Allowance &outer,
                       const Allowance &inner) {
    const Allowance sum{outer.below * split.factor + inner.below, outer.above * split.factor + inner.above};
    const bool is_masked =
        visit == Visit::effect &&
        (split.tail == TailStrategy::ShiftInwardsAndBlend || split.tail == TailStrategy::RoundUpAndBlend);
    if (is_guarded(split, visit)) {
        return {sum.below, 0};
    }
    if (split.tail == TailStrategy::ShiftInwards || split.tail == TailStrategy::ShiftInwardsAndBlend) {
        return {is_masked ? sum.below : sum.below + max(split.factor - extent, 0), inner.above};
    }
    return {sum.below, is_masked ? sum.above : sum.above + split.factor - 1};
}

class Claimant {
public:
    Claimant(const LoopNest &nest, const Model &pinned, Unknowns &unknowns)
        : nest_(nest), unknowns_(unknowns) {
        options_.contents = {{"f", held}, {"g", 1}};
        for (const char *factor : factor_names) {
            options_.pinned[factor] = pinned.contains(factor) ? pinned.at(factor) : symbol(factor);
            assume(options_.pinned[factor] >= 1);
        }
        for (const std::string axis : {"x", "y"}) {
            const Num min = symbol(field_name(axis, "min", 0));
            const Num extent = symbol(field_name(axis, "extent", 0));
            assume(extent >= 0);
            ranges_.push_back({min, min + extent - 1});
            options_.pinned[nest.prefix + axis + ".min"] = min;
            options_.pinned[nest.prefix + axis + ".max"] = ranges_.back().hi;
            options_.pinned["point_" + axis] = symbol("point_" + axis);
        }
    }

    std::optional<SplitClaim> claim(SplitProperty property) {
        switch (property) {
        case SplitProperty::visits_all:
            return visits_all();
        case SplitProperty::visits_once:
            return about(visits_once());
        case SplitProperty::keeps_values: {
            const Stage stage = run();
            return about(
                implies(stage.stores && is_inside(stage.site), stage.has_effect || stage.stored == held));
        }
        case SplitProperty::stays_near:
            return about(stays_near());
        case SplitProperty::keeps_promises:
            return keeps_promises();
        case SplitProperty::box_holds:
            return about(box_holds());
        default:
            return box_is_exact();
        }
    }

private:
    // What f holds before the stage. Each point of g holds 1.
    static constexpr int held = 2;

    // One iteration.
    struct Stage {
        std::vector<Num> site;
        std::vector<Num> read_at;
        Cond loads;
        Cond stores;
        Cond has_effect;
        Num stored;
        Trace trace;
    };

    Num symbol(const std::string &name) {
        return unknowns_.named(name, {Unknown::Kind::symbol, name, types::int32});
    }
    void assume(Cond fact) { path_ = unknowns_.extended(path_, {fact}); }
    SplitClaim about(Cond holds) const { return {{path_, holds}}; }
    Expr variable(const std::string &name) const {
        return ir::Variable::make(Halide::Int(32), nest_.prefix + name);
    }

    Cond is_reached(PathId path) const {
        Cond reached = true;
        for (const PathFact &premise : unknowns_.premises(path)) {
            reached = reached && premise.holds;
        }
        return reached;
    }

    static std::vector<Num> site_of(const Access &access) {
        std::vector<Num> site;
        std::ranges::transform(access.site, std::back_inserter(site), scalar);
        return site;
    }

    Cond is_inside(const std::vector<Num> &site) const {
        return ranges_[0].contains(site[0]) && ranges_[1].contains(site[1]);
    }
    static Cond are_equal(const std::vector<Num> &a, const std::vector<Num> &b) {
        return std::inner_product(
            a.begin(), a.end(), b.begin(), Cond(true), [](Cond all, Cond one) { return all && one; },
            [](const Num &x, const Num &y) { return x == y; });
    }

    Stage run(const std::vector<Num> &iteration = {}) {
        RunOptions options = options_;
        for (size_t i = 0; i < iteration.size(); i++) {
            options.pinned[nest_.loops.at(i)] = iteration[i];
        }
        Trace trace = run_on_terms(nest_.stmt, unknowns_, options);
        const Access store = trace.accesses.back();
        const Access load =
            *std::find_if(trace.accesses.rbegin(), trace.accesses.rend(), [](const Access &access) {
                return access.func == "g";
            });
        const Cond stores = is_reached(store.at.path);
        const int result = nest_.prefix == "f.s0." ? 1 : held + 1;
        return {
            site_of(store),
            site_of(load),
            is_reached(load.at.path),
            stores,
            stores && store.value == result,
            store.value,
            std::move(trace)};
    }

    Expr extent_of_loop(const std::string &name) const {
        return loops_hold_their_last
                   ? variable(name + loop_max_suffix) - variable(name + loop_min_suffix) + 1
                   : variable(name + loop_extent_suffix);
    }

    // The bounds of every loop are in scope, as Halide works them out, and then `lets`.
    std::vector<Num>
    values_of(const std::vector<Expr> &exprs, const std::vector<std::pair<std::string, Expr>> &lets = {}) {
        std::vector<std::pair<std::string, Expr>> all;
        for (const std::string axis : {"x", "y"}) {
            all.insert(
                all.end(),
                {{nest_.prefix + axis + loop_min_suffix, variable(axis + ".min")},
                 {nest_.prefix + axis + loop_max_suffix, variable(axis + ".max")},
                 {nest_.prefix + axis + loop_extent_suffix,
                  variable(axis + ".max") + 1 - variable(axis + ".min")}});
        }
        for (const Split &split : nest_.splits) {
            std::ranges::copy(
                ir::compute_loop_bounds_after_split(split, nest_.prefix), std::back_inserter(all));
        }
        all.insert(all.end(), lets.begin(), lets.end());
        ir::Stmt stmt = ir::Provide::make("values", {0}, exprs, ir::const_true());
        for (auto let = all.rbegin(); let != all.rend(); ++let) {
            stmt = ir::LetStmt::make(let->first, let->second, stmt);
        }
        return site_of(run_on_terms(stmt, unknowns_, options_).accesses.back());
    }

    // A guess at the iteration that visits the point. It is only a hint: a wrong one can prove nothing false.
    std::vector<Num> iteration_for_the_point() {
        std::vector<std::pair<std::string, Expr>> lets;
        const auto let = [&](const std::string &name, const Expr &value) {
            lets.emplace_back(nest_.prefix + name, value);
        };
        const auto offset = [&](const std::string &name) {
            return variable(name) - variable(name + loop_min_suffix);
        };
        let("x", ir::Variable::make(Halide::Int(32), "point_x"));
        let("y", ir::Variable::make(Halide::Int(32), "point_y"));
        std::map<std::string, Expr> alignments;
        for (const Split &split : nest_.splits) {
            const std::vector<ir::ApplySplitResult> results =
                ir::apply_split(split, nest_.prefix, alignments);
            if (split.split_type == Split::SplitVar) {
                let(split.outer, offset(split.old_var) / split.factor);
                // The last result is the first point of the tile.
                let(split.inner, variable(split.old_var) - results.back().value);
            } else if (split.split_type == Split::FuseVars) {
                let(split.old_var, offset(split.inner) + offset(split.outer) * extent_of_loop(split.inner));
            } else {
                let(split.outer, variable(split.old_var));
            }
        }
        std::vector<Expr> loops;
        loops.reserve(nest_.loops.size());
        for (const std::string &loop : nest_.loops) {
            loops.push_back(ir::Variable::make(Halide::Int(32), loop));
        }
        return values_of(loops, lets);
    }

    SplitClaim visits_all() {
        const std::vector<Num> point{symbol("point_x"), symbol("point_y")};
        assume(is_inside(point));
        const auto visits = [&](const Stage &stage) {
            return stage.has_effect && are_equal(stage.site, point) && are_equal(stage.read_at, point);
        };
        return {{path_, visits(run(iteration_for_the_point()))}, PathGoal{path_, !visits(run())}};
    }

    std::vector<Num> iteration_of(const Stage &stage) const {
        std::vector<Num> iteration;
        std::ranges::transform(
            std::span(stage.trace.loops).last(nest_.loops.size()), std::back_inserter(iteration), &Loop::at);
        return iteration;
    }

    Cond visits_once() {
        const Stage one = run();
        const Stage other = run();
        return implies(
            one.has_effect && other.has_effect && is_inside(one.site) && are_equal(one.site, other.site),
            are_equal(iteration_of(one), iteration_of(other)));
    }

    // Two identities, which give the solver the products that lie between the loop's and the allowance's.
    void distribute(const Split &split, const Allowance &outer) {
        const std::vector<Num> values =
            values_of({extent_of_loop(split.outer), outer.below, outer.above, split.factor});
        const Num &factor = values[3];
        assume((values[0] + values[2]) * factor == values[0] * factor + values[2] * factor &&
               (0 - values[1]) * factor == 0 - values[1] * factor);
    }

    Cond is_allowed(Visit visit, const std::vector<Num> &site) {
        std::map<std::string, Allowance> allowed;
        for (auto split = nest_.splits.rbegin(); split != nest_.splits.rend(); ++split) {
            if (split->split_type == Split::SplitVar) {
                allowed[split->old_var] = allowance_of(
                    *split, visit, extent_of_loop(split->old_var), allowed[split->outer],
                    allowed[split->inner]);
                distribute(*split, allowed[split->outer]);
            } else if (split->split_type == Split::FuseVars) {
                allowed[split->outer] = allowed[split->old_var];
            } else {
                allowed[split->old_var] = allowed[split->outer];
            }
        }
        const std::vector<Num> by =
            values_of({allowed["x"].below, allowed["x"].above, allowed["y"].below, allowed["y"].above});
        Cond is_near = true;
        for (size_t i = 0; i < 2; i++) {
            is_near = is_near && ranges_[i].lo <= ranges_[i].hi &&
                      Limits{ranges_[i].lo - by[2 * i], ranges_[i].hi + by[2 * i + 1]}.contains(site[i]);
        }
        return is_near;
    }

    Cond stays_near() {
        const Stage stage = run();
        return implies(stage.loads, is_allowed(Visit::load, stage.read_at)) &&
               implies(stage.stores, is_allowed(Visit::store, stage.site)) &&
               implies(stage.has_effect, is_allowed(Visit::effect, stage.site));
    }

    std::optional<SplitClaim> keeps_promises() {
        const Stage stage = run();
        Cond all = true;
        for (const Assertion &promise : stage.trace.promises) {
            all = all && implies(is_reached(promise.path), promise.holds);
        }
        return stage.trace.promises.empty() ? std::nullopt : std::optional(about(all));
    }

    // A dimension that is unbounded holds everything, and is not exact.
    std::vector<Limits> box_of(const char *func, bool writes) {
        const Box box =
            find_boxes(nest_.stmt, {!writes, writes, func, IntervalScope::empty_scope(), {}}).at(func);
        std::vector<Limits> dimensions;
        for (const HalideInterval &dimension : box.bounds) {
            const std::vector<Num> bounds =
                dimension.is_bounded() ? values_of({dimension.min, dimension.max}) : std::vector<Num>(2);
            dimensions.push_back({bounds[0], bounds[1], dimension.is_bounded()});
        }
        return dimensions;
    }

    Cond box_holds() {
        const Stage stage = run();
        const std::vector<Limits> written = box_of("f", true);
        const std::vector<Limits> read = box_of("g", false);
        Cond holds = true;
        for (size_t i = 0; i < 2; i++) {
            holds =
                holds && implies(stage.stores && written.at(i).defined, written[i].contains(stage.site[i])) &&
                implies(stage.loads && read.at(i).defined, read[i].contains(stage.read_at[i]));
        }
        return holds;
    }

    std::optional<SplitClaim> box_is_exact() {
        if (!std::ranges::all_of(nest_.splits, [](const Split &split) {
                return is_guarded(split, Visit::store);
            })) {
            return std::nullopt;
        }
        const std::vector<Limits> written = box_of("f", true);
        Cond is_exact = true;
        for (size_t i = 0; i < 2; i++) {
            assume(ranges_[i].lo <= ranges_[i].hi);
            is_exact = is_exact && written.at(i).defined && written[i].lo == ranges_[i].lo &&
                       written[i].hi == ranges_[i].hi;
        }
        return about(is_exact);
    }

    const LoopNest &nest_;
    Unknowns &unknowns_;
    RunOptions options_;
    std::vector<Limits> ranges_;
    PathId path_ = 0;
};

} // namespace

std::optional<SplitClaim>
split_claim(SplitProperty property, const LoopNest &nest, const Model &pinned, Unknowns &unknowns) {
    return Claimant(nest, pinned, unknowns).claim(property);
}

} // namespace boundsmith
