// Every way to split, fuse or rename a loop, and to do so twice, as the installed Halide lowers it.
#pragma once

#include <Halide.h>

namespace boundsmith {

struct SplitSchedule {
    // As in "split(x, RoundUp).fuse(xi, y)".
    std::string name;
    // Those of its splits that have a factor get the Params "factor" and "second_factor", in turn.
    size_t factors = 0;
    std::function<void(Halide::Stage, const std::array<Halide::Expr, 2> &)> apply;
    // Whether it is lowered with the engine's repairs.
    bool is_repaired = false;
};

std::vector<SplitSchedule> split_schedules(bool are_repaired = false);

inline constexpr std::array factor_names{"factor", "second_factor"};

// The loops of `f(x, y) = g(x, y)`, or of the update `f(x, y) += g(x, y)`, before bounds inference.
struct LoopNest {
    Halide::Internal::Stmt stmt;
    // Of the stage's variables, as in "f.s0.".
    std::string prefix;
    std::vector<Halide::Internal::Split> splits;
    std::vector<std::string> loops;
};

// Nothing if Halide refuses the schedule.
std::optional<LoopNest>
loop_nest(const SplitSchedule &schedule, bool is_update, const std::array<Halide::Expr, 2> &factors);

} // namespace boundsmith
