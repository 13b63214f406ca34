#include "src/sliding_window/overhang.h"

namespace boundsmith::sliding {
namespace {

namespace ir = Halide::Internal;
using Halide::TailStrategy;

// The step of the schedule that replaces a variable, or null if that is a loop's.
const ir::Split *split_of(const ir::StageSchedule &stage, const std::string &variable) {
    const auto found = std::ranges::find_if(stage.splits(), [&](const ir::Split &split) {
        return split.split_type == ir::Split::FuseVars
                   ? split.inner == variable || split.outer == variable
                   : split.old_var == variable;
    });
    return found == stage.splits().end() ? nullptr : &*found;
}

bool is_guarded(TailStrategy tail) {
    return tail == TailStrategy::GuardWithIf || tail == TailStrategy::Predicate;
}

// A blend stores what was there.
bool changes_no_extra_point(TailStrategy tail) {
    return is_guarded(tail) || tail == TailStrategy::PredicateStores ||
           tail == TailStrategy::ShiftInwardsAndBlend || tail == TailStrategy::RoundUpAndBlend;
}

Overhang overhang_along(const ir::StageSchedule &stage, const std::string &variable) {
    const ir::Split *split = split_of(stage, variable);
    if (split == nullptr) {
        return {};
    }
    if (split->split_type == ir::Split::RenameVar) {
        return overhang_along(stage, split->outer);
    }
    if (split->split_type == ir::Split::FuseVars) {
        const Overhang fused = overhang_along(stage, split->old_var);
        return {fused.above, fused.below() ? Expr() : Expr(1)};
    }
    const Overhang outer = overhang_along(stage, split->outer);
    const Overhang inner = overhang_along(stage, split->inner);
    const bool shifts = split->tail == TailStrategy::ShiftInwards;
    const bool above =
        inner.above || (!is_guarded(split->tail) && outer.above) ||
        (!shifts && !changes_no_extra_point(split->tail));
    if (!outer.least_extent.defined() || !inner.least_extent.defined() ||
        (inner.below() && !ir::can_prove(inner.least_extent <= split->factor))) {
        return {above, {}};
    }
    return {
        above,
        ir::simplify(Halide::max(shifts ? split->factor : 1, (outer.least_extent - 1) * split->factor + 1))};
}

// Adds the loops that a variable becomes, from the least significant. False if they may visit a point twice.
bool add_loops(const ir::StageSchedule &stage, const std::string &variable, const Expr &extent,
               std::vector<std::string> &loops) {
    const ir::Split *split = split_of(stage, variable);
    if (split == nullptr) {
        loops.push_back(variable);
        return true;
    }
    if (split->split_type != ir::Split::SplitVar) {
        return split->split_type == ir::Split::RenameVar && add_loops(stage, split->outer, extent, loops);
    }
    // Only the whole dimension can take a tile that is longer than itself.
    const bool is_whole = variable.find('.') == std::string::npos;
    const bool is_known = split->tail == TailStrategy::ShiftInwards || split->tail == TailStrategy::RoundUp;
    const bool is_exact =
        is_guarded(split->tail) || (is_whole && split->tail == TailStrategy::RoundUp) ||
        (is_known && extent.defined() &&
         ir::can_prove(extent % split->factor == 0 || (ir::make_bool(is_whole) && extent <= split->factor)));
    return is_exact && add_loops(stage, split->inner, split->factor, loops) &&
           add_loops(stage, split->outer, {}, loops);
}

bool rises_once(const ir::StageSchedule &stage, const std::vector<std::string> &dimensions, size_t dimension,
                const Expr &extent) {
    std::vector<std::string> own;
    if (!add_loops(stage, dimensions[dimension], extent, own)) {
        return false;
    }
    size_t seen = 0;
    // Halide lists loops from the innermost.
    for (const ir::Dim &loop : stage.dims()) {
        if (std::ranges::find(own, loop.var) == own.end()) {
            const auto is_exact = [&](const std::string &other) {
                std::vector<std::string> unused;
                return add_loops(stage, other, {}, unused);
            };
            const bool encloses_one = seen > 0 && loop.var != Halide::Var::outermost().name();
            if (encloses_one && !std::ranges::all_of(dimensions, [&](const std::string &other) {
                    return other == dimensions[dimension] || is_exact(other);
                })) {
                return false;
            }
            continue;
        }
        const bool is_in_order =
            loop.for_type == ir::ForType::Serial || loop.for_type == ir::ForType::Unrolled ||
            (loop.for_type == ir::ForType::Vectorized && seen == 0);
        if (!is_in_order || loop.var != own[seen++]) {
            return false;
        }
    }
    return true;
}

} // namespace

Overhang overhang_of(const ir::Function &func, size_t dimension) {
    const std::string &variable = func.args()[dimension];
    // Halide leaves out the guard of a split that divides an aligned extent, which a new part need not have.
    Overhang all{.above = std::ranges::any_of(func.schedule().bounds(), [&](const ir::Bound &bound) {
                     return bound.var == variable && bound.modulus.defined() && !bound.remainder.defined();
                 })};
    for_each_stage(func, [&](const ir::Definition &stage) {
        const Overhang one = overhang_along(stage.schedule(), variable);
        all.above = all.above || one.above;
        if (one.below()) {
            all.least_extent =
                all.least_extent.defined() && one.least_extent.defined()
                    ? ir::simplify(Halide::max(all.least_extent, one.least_extent))
                    : Expr();
        }
    });
    return all;
}

bool is_pure_in(const ir::Function &func, size_t dimension) {
    bool all = true;
    for (const ir::Definition &update : func.updates()) {
        for_each_variant(update, [&](const ir::Definition &variant) {
            const auto *site = variant.args()[dimension].as<ir::Variable>();
            all = all && site != nullptr && site->name == func.args()[dimension];
        });
    }
    return all;
}

bool rises_once(const ir::Function &func, size_t dimension, const Expr &extent) {
    bool all = func.has_pure_definition() && func.updates().empty();
    for_each_stage(func, [&](const ir::Definition &stage) {
        all = all && rises_once(stage.schedule(), func.args(), dimension, extent);
    });
    return all;
}

} // namespace boundsmith::sliding
