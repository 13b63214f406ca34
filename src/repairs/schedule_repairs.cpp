#include "src/repairs/schedule_repairs.h"

#include "src/ir/schedule_forms.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/fragile_storage.h"
#include "src/repairs/reduction_order.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::TailStrategy;

// A Definition is a handle, so a change to the copy reaches the Func.
void change_each_stage(const ir::Function &func, const std::function<void(ir::Definition)> &change) {
    for_each_stage(func, change);
}

void make_int32(Expr &factor) {
    if (factor.defined() && factor.type() != Halide::Int(32)) {
        factor = ir::simplify(Halide::cast<int32_t>(factor));
    }
}

// A tile past the end of a shifted split lands on the last tile again. That is harmless only if it stores the
// same values.
void guard_tiles_past_a_shift(const ir::Function &func, ir::Definition stage) {
    std::set<std::string> counts_shifted_tiles;
    for (ir::Split &split : stage.schedule().splits()) {
        const bool is_fuse = split.split_type == ir::Split::FuseVars;
        const bool counts = counts_shifted_tiles.contains(is_fuse ? split.outer : split.old_var);
        if (split.split_type != ir::Split::SplitVar) {
            if (counts) {
                counts_shifted_tiles.insert(is_fuse ? split.old_var : split.outer);
            }
            continue;
        }
        if (counts && (split.tail == TailStrategy::PredicateLoads ||
                       (split.tail == TailStrategy::RoundUp && !stage.is_init()))) {
            split.tail = TailStrategy::GuardWithIf;
            FallBacks::note("the split of " + func.name() + "'s " + split.old_var + " has a guarded tail",
                            "its own tail would store over the last of the shifted tiles that it counts");
        }
        if (counts || split.tail == TailStrategy::ShiftInwards ||
            split.tail == TailStrategy::ShiftInwardsAndBlend) {
            counts_shifted_tiles.insert(split.outer);
        }
    }
}

bool has_rvar(const ir::Definition &stage, const std::string &name) {
    return std::ranges::count(stage.schedule().rvars(), name, &ir::ReductionVariable::var) > 0;
}

void rename_in(ir::Definition stage, const std::string &from, const std::string &to) {
    const auto rename = [&](std::string &name) { name = name == from ? to : name; };
    const auto substitute = [&](Expr &expr) {
        expr = ir::substitute(from, ir::Variable::make(Halide::Int(32), to), expr);
    };
    std::ranges::for_each(stage.args(), substitute);
    std::ranges::for_each(stage.values(), substitute);
    substitute(stage.predicate());
    for (ir::Dim &loop : stage.schedule().dims()) {
        rename(loop.var);
    }
    for (ir::Split &split : stage.schedule().splits()) {
        std::ranges::for_each(std::array{&split.old_var, &split.inner, &split.outer}, [&](std::string *name) {
            rename(*name);
        });
    }
}

// A Func that begins with `f(r) += ...` is given a pure variable of the RVar's name, and the two then share
// their bounds. A loop level that names the old variable still matches the new.
void part_pure_variables_from_rvars(ir::Function func) {
    for (const std::string &variable : func.args()) {
        if (std::ranges::none_of(func.updates(), [&](const ir::Definition &update) {
                return has_rvar(update, variable);
            })) {
            continue;
        }
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the renaming changes `variable`.
        const std::string from = variable;
        const std::string to = "pure." + from;
        change_each_stage(func, [&](const ir::Definition &stage) {
            if (!has_rvar(stage, from)) {
                rename_in(stage, from, to);
            }
        });
        const auto rename = [&](auto &entry) { entry.var = entry.var == from ? to : entry.var; };
        std::ranges::for_each(func.schedule().storage_dims(), rename);
        std::ranges::for_each(func.schedule().bounds(), rename);
        std::ranges::for_each(func.schedule().estimates(), rename);
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): Halide has no way to rename one.
        const_cast<std::string &>(variable) = to;
    }
}

// A clone has its original's output buffers. Halide then takes an extern stage's use of the original for a
// use of the clone, and skips the original.
void give_own_buffers(const ir::Function &func, const FuncsByName &funcs) {
    const std::vector<Halide::Parameter> &buffers = func.output_buffers();
    for (size_t i = 0; i < buffers.size(); i++) {
        const std::string suffix = buffers.size() == 1 ? "" : "." + std::to_string(i);
        const std::string &name = buffers[i].name();
        if (name != func.name() + suffix && name.ends_with(suffix) &&
            funcs.contains(name.substr(0, name.size() - suffix.size()))) {
            // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): Halide has no way to replace one.
            const_cast<Halide::Parameter &>(buffers[i]) =
                Halide::Parameter(buffers[i].type(), true, buffers[i].dimensions(), func.name() + suffix);
        }
    }
}

// Halide forks the whole of a shared loop nest for one Func's sake, and leaves the other's stores out.
} // namespace

void repair_schedules(const FuncsByName &funcs) {
    for (auto [name, func] : funcs) {
        part_pure_variables_from_rvars(func);
        give_own_buffers(func, funcs);
        for (ir::StorageDim &dimension : func.schedule().storage_dims()) {
            make_int32(dimension.fold_factor);
        }
        change_each_stage(func, [&func = func](ir::Definition stage) {
            for (ir::Split &split : stage.schedule().splits()) {
                make_int32(split.factor);
            }
            guard_tiles_past_a_shift(func, stage);
            keep_reduction_order(func, stage);
        });
        if (func.schedule().async() && shares_loops_with_another_func(func)) {
            drop_async(func, funcs, "it is computed with another Func");
        }
    }
}

} // namespace boundsmith
