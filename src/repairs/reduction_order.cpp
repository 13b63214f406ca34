#include "src/repairs/reduction_order.h"

#include "src/ir/places.h"
#include "src/repairs/fall_backs.h"

#include <ranges>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Names = std::vector<std::string>;

// The RVars that Halide cannot show to touch sites of their own, from the innermost.
Names ordered_rvars(const ir::Function &func, const ir::Definition &stage) {
    Names names;
    for (const ir::ReductionVariable &rvar : stage.schedule().rvars()) {
        if (!ir::can_parallelize_rvar(rvar.var, func.name(), stage)) {
            names.push_back(rvar.var);
        }
    }
    return names;
}

// Undoes the schedule, step by step, on the loops that carry one of those RVars.
bool is_in_order(const ir::StageSchedule &stage, const Names &rvars) {
    std::set<std::string> carriers(rvars.begin(), rvars.end());
    for (const ir::Split &split : stage.splits()) {
        if (split.split_type != ir::Split::FuseVars && carriers.contains(split.old_var)) {
            carriers.insert({split.inner, split.outer});
        } else if (carriers.contains(split.inner) || carriers.contains(split.outer)) {
            carriers.insert(split.old_var);
        }
    }
    Names loops;
    for (const ir::Dim &loop : stage.dims()) {
        if (carriers.contains(loop.var)) {
            loops.push_back(loop.var);
        }
    }
    for (const ir::Split &split : std::views::reverse(stage.splits())) {
        const auto made =
            std::ranges::find(loops, split.split_type == ir::Split::FuseVars ? split.old_var : split.outer);
        if (made == loops.end()) {
            continue;
        }
        if (split.split_type == ir::Split::FuseVars) {
            *made = split.outer;
            loops.insert(made, split.inner);
            std::erase_if(loops, [&](const std::string &loop) { return !carriers.contains(loop); });
            continue;
        }
        *made = split.old_var;
        if (split.split_type == ir::Split::SplitVar) {
            if (made == loops.begin() || *std::prev(made) != split.inner) {
                return false;
            }
            loops.erase(std::prev(made));
        }
    }
    return loops == rvars;
}

// By the tests that Halide's reorder makes.
bool may_go_in_any_order(const ir::Function &func, const ir::Definition &stage) {
    const auto reads_itself = [&](const Expr &expr) {
        return has_call(expr, [&](const ir::Call &call) {
            return call.call_type == ir::Call::Halide && call.name == func.name();
        });
    };
    const auto has_an_rvar = [](const Expr &expr) {
        return has_node<ir::Variable>(expr, [](const ir::Variable &variable) {
            return variable.reduction_domain.defined();
        });
    };
    if (std::ranges::none_of(stage.args(), reads_itself) &&
        std::ranges::none_of(stage.values(), reads_itself) &&
        std::ranges::none_of(stage.values(), has_an_rvar)) {
        return true;
    }
    const ir::AssociativeOp operation = ir::prove_associativity(func.name(), stage.args(), stage.values());
    return operation.associative() && operation.commutative();
}

size_t number_of(const ir::Function &func, const ir::Definition &stage) {
    size_t found = 0;
    for (size_t i = 0; i < func.updates().size(); i++) {
        for_each_variant(func.updates()[i], [&](const ir::Definition &variant) {
            found = &variant.schedule() == &stage.schedule() ? i + 1 : found;
        });
    }
    return found;
}

} // namespace

void keep_reduction_order(const ir::Function &func, ir::Definition stage) {
    ir::StageSchedule &schedule = stage.schedule();
    std::vector<ir::Split *> fuses;
    for (ir::Split &split : schedule.splits()) {
        if (split.split_type == ir::Split::FuseVars) {
            fuses.push_back(&split);
        }
    }
    if (fuses.empty() || schedule.rvars().empty() || schedule.atomic() || schedule.allow_race_conditions()) {
        return;
    }
    const Names rvars = ordered_rvars(func, stage);
    if (is_in_order(schedule, rvars) || may_go_in_any_order(func, stage)) {
        return;
    }
    for (ir::Split *fuse : fuses) {
        std::swap(fuse->inner, fuse->outer);
        if (is_in_order(schedule, rvars)) {
            FallBacks::note(
                func.name() + " fuses " + fuse->inner + " as the inner loop and " + fuse->outer +
                    " as the outer",
                "the other way round changes the order of its update");
            return;
        }
        std::swap(fuse->inner, fuse->outer);
    }
    throw Halide::CompileError(
        "Error: In the schedule for " + func.name() +
        ", a fuse changes the order in which an update visits its RDom, and the result may depend on "
        "that order. Fuse only RVars that are next to each other, with the inner one first.\n" +
        where({{func.name(), func}}, {func.name(), number_of(func, stage), {"fuse"}}));
}

} // namespace boundsmith
