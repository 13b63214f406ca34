// How long small pipelines with awkward bounds take to lower, beside stock. Each measurement runs in a
// process of its own under `boundsmith run`.
#include "verifier/support/process.h"

#include <Halide.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <ctime>
#include <filesystem>

namespace boundsmith {
namespace {

using Halide::Expr;
using Halide::Func;
namespace edges = Halide::BoundaryConditions;

struct Inputs {
    Halide::Var x{"x"};
    Halide::ImageParam samples{Halide::Float(32), 1, "samples"};
    Halide::Param<int> p{"p"};
};

Func per_tile(const Inputs &in, const Expr &value, std::vector<Func> stages) {
    Func out("out");
    out(in.x) = value;
    out.split(in.x, in.x, Halide::Var("xi"), 32);
    for (Func &stage : stages) {
        stage.compute_at(out, in.x);
    }
    return out;
}

struct Kind {
    std::string name;
    std::vector<int> sizes;
    std::function<Func(const Inputs &, int)> pipeline;
};

// Small blurs, each of which reads the one before through `wrap`.
Kind chain(const std::string &name, const std::function<Func(const Func &, const Inputs &)> &wrap) {
    return {name, {3, 6}, [=](const Inputs &in, int count) {
                std::vector<Func> stages;
                Func last = edges::repeat_edge(in.samples);
                for (int i = 0; i < count; i++) {
                    const Func wrapped = wrap(last, in);
                    last = Func("blur" + std::to_string(i));
                    last(in.x) = wrapped(in.x - 1) + wrapped(in.x) + wrapped(in.x + 1);
                    stages.push_back(last);
                }
                return per_tile(in, last(in.x), stages);
            }};
}

Kind edge_chain(const std::string &name, Func (*edge)(const Func &, const Halide::Region &)) {
    return chain(name, [=](const Func &f, const Inputs &) { return edge(f, {{0, 1000}}); });
}

Kind index_chain(const std::string &name, Expr (*index)(const Expr &x, const Expr &p)) {
    return chain(name, [=](const Func &f, const Inputs &in) { return lambda(in.x, f(index(in.x, in.p))); });
}

// One stage, read at many places.
Kind taps(const std::string &name, Expr (*index)(const Expr &x, const Expr &p, int i)) {
    return {name, {50, 200}, [=](const Inputs &in, int count) {
                Func scaled("scaled");
                scaled(in.x) = 2 * in.samples(in.x);
                Expr sum = scaled(in.x);
                for (int i = 1; i < count; i++) {
                    sum += scaled(index(in.x, in.p, i));
                }
                return per_tile(in, sum, {scaled});
            }};
}

std::vector<Kind> kinds() {
    return {
        edge_chain("mirror_interior", edges::mirror_interior),
        edge_chain("mirror_image", edges::mirror_image),
        edge_chain("repeat_image", edges::repeat_image),
        edge_chain("repeat_edge", edges::repeat_edge),
        index_chain("select", [](const Expr &x, const Expr &p) { return select(x < p, x + 1, 2 * p - x); }),
        index_chain("abs", [](const Expr &x, const Expr &p) { return Halide::cast<int>(abs(x - p)); }),
        taps("x + p*i", [](const Expr &x, const Expr &p, int i) { return x + p * i; }),
        taps("x*i + p", [](const Expr &x, const Expr &p, int i) { return x * i + p; }),
        taps("clamp(x + p*i)", [](const Expr &x, const Expr &p, int i) { return clamp(x + p * i, 0, 1000); }),
    };
}

// The least processor time of a few lowerings. The kernel ends this process at the limit.
double measure(const Kind &kind, int size, rlim_t limit) {
    const rlimit processor{limit, limit};
    setrlimit(RLIMIT_CPU, &processor);
    const auto now = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
    double least = HUGE_VAL;
    for (const double deadline = now() + 0.3; now() < deadline;) {
        const Inputs in;
        Func out = kind.pipeline(in, size);
        const double start = now();
        out.compile_to_module({in.samples, in.p}, "out", Halide::Target("x86-64-linux"));
        least = std::min(least, now() - start);
    }
    return least;
}

struct Measurement {
    double seconds;
    std::string shown;
};

Measurement under(const std::string &engine, const Kind &kind, int size, int limit) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    const Finished child = run_program(
        {BOUNDSMITH_PROGRAM, "run", "--engine", engine, "--", self, kind.name, std::to_string(size),
         std::to_string(limit)});
    if (child.status == 0) {
        const double seconds = std::stod(child.out);
        return {seconds, fmt::format("{:.1f}", seconds * 1000)};
    }
    if (child.status == 128 + SIGKILL) {
        return {HUGE_VAL, fmt::format("over {}", limit * 1000)};
    }
    fmt::print(stderr, "{}", child.err);
    return {HUGE_VAL, describe_status(child.status)};
}

bool report(const Kind &kind, int size) {
    constexpr double most_ratio = 3;
    constexpr int stock_limit = 10;
    const Measurement stock = under("stock", kind, size, stock_limit);
    if (std::isinf(stock.seconds)) {
        fmt::print("| {} | {} | {} | - | not compared |\n", kind.name, size, stock.shown);
        return true;
    }
    const Measurement ours =
        under("verified", kind, size, 1 + static_cast<int>(std::ceil(most_ratio * stock.seconds)));
    const double ratio = ours.seconds / stock.seconds;
    fmt::print("| {} | {} | {} | {} | {} |{}\n", kind.name, size, stock.shown, ours.shown,
               std::isinf(ratio) ? "-" : fmt::format("{:.2f}", ratio), ratio <= most_ratio ? "" : " MISSED");
    std::fflush(stdout);
    return ratio <= most_ratio;
}

// A kind's name selects it. A size and a limit in seconds after that measure just that much, in this process.
int run(const std::vector<std::string> &arguments) {
    std::vector<Kind> chosen = kinds();
    std::erase_if(chosen, [&](const Kind &kind) { return !arguments.empty() && arguments[0] != kind.name; });
    if (chosen.empty() || arguments.size() == 2 || arguments.size() > 3) {
        fmt::print(stderr, "usage: bench/run engine lowering [KIND], where the kinds are:\n");
        for (const Kind &kind : kinds()) {
            fmt::print(stderr, "  {}\n", kind.name);
        }
        return 2;
    }
    if (arguments.size() == 3) {
        fmt::print("{}\n", measure(chosen[0], std::stoi(arguments[1]), std::stoul(arguments[2])));
        return 0;
    }
    fmt::print("| kind | stages or taps | stock's ms | our ms | ours / stock's |\n|---|---|---|---|---|\n");
    bool met = true;
    for (const Kind &kind : chosen) {
        for (const int size : kind.sizes) {
            met = report(kind, size) && met;
        }
    }
    return met ? 0 : 1;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    return boundsmith::run({argv + 1, argv + argc});
}
