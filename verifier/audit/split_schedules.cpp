#include "verifier/audit/split_schedules.h"

#include "src/repairs/loop_nests.h"
#include "src/repairs/schedule_repairs.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::TailStrategy;
using Halide::Var;
using Factors = std::array<Halide::Expr, 2>;

// Splitting v gives vo and vi, renaming it gives vr, and fusing gives t.
std::vector<SplitSchedule> steps_on(const std::string &loop, size_t factors_before) {
    std::vector<SplitSchedule> steps;
    for (const auto &[name, tail] :
         {std::pair("RoundUp", TailStrategy::RoundUp),
          {"GuardWithIf", TailStrategy::GuardWithIf},
          {"Predicate", TailStrategy::Predicate},
          {"PredicateLoads", TailStrategy::PredicateLoads},
          {"PredicateStores", TailStrategy::PredicateStores},
          {"ShiftInwards", TailStrategy::ShiftInwards},
          {"ShiftInwardsAndBlend", TailStrategy::ShiftInwardsAndBlend},
          {"RoundUpAndBlend", TailStrategy::RoundUpAndBlend}}) {
        steps.push_back(
            {fmt::format("split({}, {})", loop, name), 1,
             [=, strategy = tail](Halide::Stage stage, const Factors &factors) {
                 stage.split(
                     Var(loop), Var(loop + "o"), Var(loop + "i"), factors.at(factors_before), strategy);
             }});
    }
    steps.push_back({"rename(" + loop + ")", 0, [=](Halide::Stage stage, const Factors & /*none*/) {
                         stage.rename(Var(loop), Var(loop + "r"));
                     }});
    return steps;
}

SplitSchedule fusing(const std::string &inner, const std::string &outer) {
    return {fmt::format("fuse({}, {})", inner, outer), 0, [=](Halide::Stage stage, const Factors & /*none*/) {
                stage.fuse(Var(inner), Var(outer), Var("t"));
            }};
}

std::vector<SplitSchedule> steps_after(const SplitSchedule &first) {
    if (first.name.starts_with("fuse")) {
        return steps_on("t", 0);
    }
    if (first.name.starts_with("rename")) {
        std::vector<SplitSchedule> steps = steps_on("xr", 0);
        steps.push_back(fusing("xr", "y"));
        return steps;
    }
    std::vector<SplitSchedule> steps = steps_on("xo", 1);
    std::ranges::copy(steps_on("xi", 1), std::back_inserter(steps));
    steps.insert(steps.end(), {fusing("xi", "xo"), fusing("xo", "y"), fusing("xi", "y")});
    return steps;
}

} // namespace

std::vector<SplitSchedule> split_schedules(bool are_repaired) {
    std::vector<SplitSchedule> firsts = steps_on("x", 0);
    firsts.push_back(fusing("x", "y"));
    std::vector<SplitSchedule> all = firsts;
    for (const SplitSchedule &first : firsts) {
        for (const SplitSchedule &second : steps_after(first)) {
            all.push_back({first.name + "." + second.name, first.factors + second.factors,
                           [=](const Halide::Stage &stage, const Factors &factors) {
                               first.apply(stage, factors);
                               second.apply(stage, factors);
                           }});
        }
    }
    for (SplitSchedule &schedule : all) {
        schedule.is_repaired = are_repaired;
    }
    return all;
}

std::optional<LoopNest> loop_nest(const SplitSchedule &schedule, bool is_update, const Factors &factors) try {
    const Var x("x");
    const Var y("y");
    // Made from Functions, which keep their names however many there are.
    Halide::Func g{ir::Function("g")};
    Halide::Func f{ir::Function("f")};
    g(x, y) = x + y;
    f(x, y) = is_update ? Halide::Expr(0) : g(x, y) + 0;
    if (is_update) {
        f(x, y) += g(x, y);
    }
    schedule.apply(is_update ? f.update() : static_cast<Halide::Stage>(f), factors);
    std::map<std::string, ir::Function> funcs;
    for (Halide::Func func : {f, g}) {
        funcs[func.name()] = func.compute_root().store_root().function();
        funcs[func.name()].lock_loop_levels();
    }
    const ir::StageSchedule &stage =
        (is_update ? f.function().update(0) : f.function().definition()).schedule();
    if (schedule.is_repaired) {
        repair_schedules(funcs);
    }
    bool is_memoized = false;
    LoopNest nest{
        ir::schedule_functions({f.function()}, {{"g"}, {"f"}}, funcs, Halide::get_host_target(), is_memoized),
        is_update ? "f.s1." : "f.s0.",
        stage.splits(),
        {}};
    if (schedule.is_repaired) {
        nest.stmt = repair_loop_nests(nest.stmt, funcs);
    }
    for (const ir::Dim &loop : stage.dims()) {
        if (loop.var != Var::outermost().name()) {
            nest.loops.push_back(nest.prefix + loop.var);
        }
    }
    return nest;
} catch (const Halide::CompileError &) {
    return std::nullopt;
}

} // namespace boundsmith
