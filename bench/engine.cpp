// How the engine's work grows with its input, and what it gains on the filter bank. Each measurement runs in
// a process of its own under `boundsmith run`, once for each engine.
#include "src/ir/children.h"
#include "test/src/pipelines/filter_bank.h"
#include "verifier/support/process.h"

#include <fmt/format.h>

#include <filesystem>
#include <regex>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Halide::Func;
using Halide::Int;

struct Measured {
    double seconds = 0;
    size_t nodes = 0;
};

template <class Work>
double fastest(Work work) {
    using Clock = std::chrono::steady_clock;
    double least = HUGE_VAL;
    for (const auto deadline = Clock::now() + std::chrono::seconds(1); Clock::now() < deadline;) {
        const auto start = Clock::now();
        work();
        least = std::min(least, std::chrono::duration<double>(Clock::now() - start).count());
    }
    return least;
}

size_t size_of(const Expr &expr) {
    size_t size = 1;
    for_each_child(expr, [&](const Expr &child) { size += size_of(child); });
    return size;
}

Expr variable(const std::string &name) {
    return ir::Variable::make(Int(32), name);
}

Measured query(const std::function<ir::Interval(const ir::Scope<ir::Interval> &)> &ask) {
    ir::Scope<ir::Interval> scope;
    scope.push("t0", {variable("a"), variable("b")});
    ir::Interval bounds;
    const double seconds = fastest([&] { bounds = ask(scope); });
    return {seconds, size_of(bounds.min) + size_of(bounds.max)};
}

Measured lets(int count, const std::function<Expr(const Expr &, int)> &step) {
    const auto name = [](int i) { return "t" + std::to_string(i); };
    ir::Stmt stmt =
        ir::Evaluate::make(ir::Call::make(Int(32), "f", {variable(name(count))}, ir::Call::Halide));
    for (int i = count; i > 0; i--) {
        stmt = ir::LetStmt::make(name(i), step(variable(name(i - 1)), i), stmt);
    }
    return query([&](const auto &scope) { return ir::box_required(stmt, "f", scope)[0]; });
}

Measured depth(int count) {
    Expr expr = variable("t0");
    for (int i = 0; i < count; i++) {
        expr = max(expr + variable("p"), i) / 2;
    }
    return query([&](const auto &scope) { return ir::bounds_of_expr_in_scope(expr, scope); });
}

// The value bounds of every Func, and the region that the last one indexes.
Measured index_funcs(int count, const std::function<Expr(const Func &, const Expr &)> &step) {
    const Halide::Var x("t0");
    std::vector<Func> funcs(static_cast<size_t>(count));
    std::vector<std::string> order;
    std::map<std::string, ir::Function> by_name;
    for (size_t i = 0; i < funcs.size(); i++) {
        funcs[i](x) = i == 0 ? Expr(x) : step(funcs[i - 1], x);
        order.push_back(funcs[i].name());
        by_name.emplace(order.back(), funcs[i].function());
    }
    const Expr read = ir::Call::make(Int(32), "f", {funcs.back()(x)}, ir::Call::Halide);
    return query([&](const auto &scope) {
        return ir::box_required(read, "f", scope, ir::compute_function_value_bounds(order, by_name))[0];
    });
}

// Its time is that of all the bounds queries, which `run --stats` reports.
Measured stages(int count) {
    const Halide::Var x("x");
    const Halide::ImageParam in(Int(32), 1);
    Func stage = in;
    for (int i = 0; i < count; i++) {
        Func next;
        next(x) = stage(x - 1) + stage(x + 1);
        stage = next.compute_root().vectorize(x, 8);
    }
    stage.compile_to_module({in});
    return {};
}

Measured filter_bank(int width) {
    FilterBank filters(1);
    filters.which.compute_at(filters.out, filters.x);
    filters.staged.compute_at(filters.out, filters.x);
    Halide::Buffer<int> pixels(width, 64);
    filters.out.realize(pixels);
    if (pixels(width - 1, 63) != FilterBank::value_at(1, width - 1, 63)) {
        throw std::runtime_error("the filter bank gave a wrong pixel");
    }
    return {fastest([&] { filters.out.realize(pixels); })};
}

struct Shape {
    std::string name;
    std::vector<int> sizes;
    std::function<Measured(int)> measure;
    // Stock finds no bounds on some shapes, and takes exponential time on others.
    bool with_stock;
    bool must_be_linear = true;
};

std::vector<Shape> shapes() {
    const auto funcs = [](Expr (*step)(const Func &, const Expr &)) {
        return [=](int count) { return index_funcs(count, step); };
    };
    return {
        {"lets",
         {100, 1000, 10000},
         [](int n) { return lets(n, [](const Expr &t, int i) { return min(t + i, variable("p")) / 2; }); },
         true},
        {"lets with selects",
         {100, 1000, 10000},
         [](int n) { return lets(n, [](const Expr &t, int i) { return select(t < i, t + 1, t - 1); }); },
         true},
        {"depth", {50, 500, 5000}, depth, true},
        {"chain",
         {10, 100, 1000},
         funcs([](const Func &f, const Expr &x) -> Expr { return f(x + 1) + 2; }),
         false},
        {"diamonds",
         {10, 100, 1000},
         funcs([](const Func &f, const Expr &x) { return max(f(x) + 1, f(x) - 1); }),
         false},
        {"branches",
         {10, 100, 1000},
         funcs([](const Func &f, const Expr &x) { return max(f(x - 1), f(x + 1)); }),
         false},
        {"doubling branches",
         {10, 100, 1000},
         funcs([](const Func &f, const Expr &x) { return (f(2 * x) + f(2 * x + 1)) / 4; }),
         false},
        {"stages", {10, 100}, stages, true, false},
        {"filter bank", {1024}, filter_bank, true, false},
    };
}

Measured under(const std::string &engine, const Shape &shape, int size) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    const Finished child = run_program(
        {BOUNDSMITH_PROGRAM, "run", "--stats", "--engine", engine, "--", self, shape.name,
         std::to_string(size)});
    Measured measured;
    std::smatch total;
    if (child.status != 0 || !(std::istringstream(child.out) >> measured.seconds >> measured.nodes) ||
        !std::regex_search(child.err, total, std::regex(R"(queries in (\S+) s)"))) {
        throw std::runtime_error(
            fmt::format("{} at {} failed under {}: {}", shape.name, size, engine, child.err));
    }
    measured.seconds = measured.seconds > 0 ? measured.seconds : std::stod(total[1]);
    return measured;
}

bool report(const Shape &shape) {
    constexpr double most_growth = 15;
    constexpr double least_gain = 100;
    bool met = true;
    Measured smaller;
    for (const int size : shape.sizes) {
        const Measured ours = under("verified", shape, size);
        const double stock = shape.with_stock ? under("stock", shape, size).seconds : 0;
        const double time_growth = smaller.seconds > 0 ? ours.seconds / smaller.seconds : 0;
        const double size_growth =
            smaller.nodes > 0 ? static_cast<double>(ours.nodes) / static_cast<double>(smaller.nodes) : 0;
        const bool holds =
            shape.must_be_linear
                ? std::max(time_growth, size_growth) <= most_growth
                : shape.name != "filter bank" || stock >= least_gain * ours.seconds;
        const auto shown = [](double value) { return value > 0 ? fmt::format("{:.3g}", value) : "-"; };
        fmt::print("| {} | {} | {} | {} | {} | {} | {} |{}\n", shape.name, size, shown(ours.seconds * 1000),
                   shown(time_growth), ours.nodes, shown(size_growth), shown(stock / ours.seconds),
                   holds ? "" : " MISSED");
        std::fflush(stdout);
        met = met && holds;
        smaller = ours;
    }
    return met;
}

// A shape's name selects it, and a size after that measures just that much, in this process.
int run(const std::vector<std::string> &arguments) {
    bool met = true;
    if (arguments.size() < 2) {
        fmt::print("| shape | size | ms | growth | nodes | growth | stock's time / ours "
                   "|\n|---|---|---|---|---|---|---|\n");
    }
    for (const Shape &shape : shapes()) {
        if (!arguments.empty() && arguments[0] != shape.name) {
            continue;
        }
        if (arguments.size() < 2) {
            met = report(shape) && met;
            continue;
        }
        Measured measured;
        ir::run_with_large_stack([&] { measured = shape.measure(std::stoi(arguments[1])); });
        fmt::print("{} {}\n", measured.seconds, measured.nodes);
    }
    return met ? 0 : 1;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    return boundsmith::run({argv + 1, argv + argc});
}
