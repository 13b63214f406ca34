// What two of Halide's passes cost on pipelines that are hard for them. Each figure is a ratio to a baseline
// in the same process, which runs under `boundsmith run`. Exits 1 if the engine misses a target.
#include "verifier/support/process.h"

#include <Halide.h>
#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <filesystem>

namespace boundsmith {
namespace {

using Halide::Func;

double seconds_to_lower(const std::function<Func()> &build, int tries) {
    double least = HUGE_VAL;
    while (tries-- > 0) {
        Func out = build();
        const std::clock_t start = std::clock();
        out.compile_to_module({}, "out", Halide::Target("x86-64-linux"));
        least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return least;
}

// Each row filter is computed in the loop of the next.
Func row_filters(int count, bool slide) {
    const Halide::Var x("x");
    const Halide::Var y("y");
    Func last;
    last(x, y) = x + y;
    while (--count > 0) {
        Func next;
        next(x, y) = last(x, y - 1) + last(x, y + 1);
        last.compute_at(next, y);
        if (slide) {
            last.store_root();
        }
        last = next;
    }
    return last;
}

// Halide's loop nests take more than linear time whatever the updates read, so the baseline has as many.
Func unrolled_solver(int updates, bool reads_itself) {
    constexpr int unknowns = 20;
    const Halide::Var x("x");
    const Halide::Var y("y");
    const Halide::Var i("i");
    Func state;
    Func out;
    Func start;
    start(x, y, i) = x + y + i;
    state(x, y, i) = start(x, y, i);
    const Func &source = reads_itself ? state : start;
    for (int step = 0; step < updates; step++) {
        state(x, y, step % unknowns) =
            3 * source(x, y, (step + 1) % unknowns) + source(x, y, (step + 7) % unknowns);
    }
    out(x, y) = state(x, y, 0) + state(x, y, 5);
    start.compute_at(out, x);
    state.compute_at(out, x);
    return out;
}

struct Measure {
    const char *name;
    double most;
    Func (*hard)();
    Func (*baseline)();
};

const std::array measures{
    Measure{"A chain of 44 windows, to the same loops without them", 8, [] { return row_filters(44, true); },
            [] { return row_filters(44, false); }},
    Measure{"240 updates that read their own Func, to as many that read another", 1.25,
            [] { return unrolled_solver(240, true); }, [] { return unrolled_solver(240, false); }}};

double ratio_under(const std::string &engine, size_t measure) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    const Finished child = run_program(
        {BOUNDSMITH_PROGRAM, "run", "--engine", engine, "--", self, std::to_string(measure),
         engine == "stock" ? "1" : "3"});
    fmt::print(stderr, "{}", child.err);
    return child.status == 0 ? std::stod(child.out) : HUGE_VAL;
}

int run(const std::vector<std::string> &arguments) {
    if (arguments.size() == 2) {
        const Measure &measure = measures.at(std::stoul(arguments[0]));
        fmt::print("{}\n", seconds_to_lower(measure.hard, std::stoi(arguments[1])) /
                               seconds_to_lower(measure.baseline, 3));
        return 0;
    }
    fmt::print("| lowering time of | stock | the engine | target |\n|---|---|---|---|\n");
    bool met = true;
    for (size_t i = 0; i < measures.size(); i++) {
        const double ours = ratio_under("verified", i);
        const Measure &measure = measures.at(i);
        fmt::print("| {} | {:.1f} | {:.1f} | at most {} |{}\n", measure.name, ratio_under("stock", i), ours,
                   measure.most, ours <= measure.most ? "" : " MISSED");
        met = met && ours <= measure.most;
    }
    return met ? 0 : 1;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    return boundsmith::run({argv + 1, argv + argc});
}
