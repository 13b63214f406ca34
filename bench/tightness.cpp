// How often our intervals, and stock Halide's, are the exact hull on constant 8-bit bounds.
// Usage: bench_tightness [CASES per signature]. Prints Markdown, and exits 1 if a target is missed.
#include "verifier/audit/tightness.h"

#include <fmt/format.h>

#include <thread>

namespace boundsmith {
namespace {

void print_row(std::string_view name, const Tightness &tally) {
    fmt::print("| {} | {} | {:.1f}% | {:.1f}% | {:.1f}% |\n", name, tally.signatures,
               tally.percent(tally.ours_exact), tally.percent(tally.stock_exact),
               tally.percent(tally.stock_unsound));
}

int run(size_t cases) {
    Tightness all;
    fmt::print(
        "| Operator | Signatures | Ours exact | Stock exact | Stock unsound |\n|---|---:|---:|---:|---:|\n");
    for (const auto &[name, tally] : measure_tightness(cases, std::thread::hardware_concurrency())) {
        all += tally;
        print_row(name, tally);
        if (tally.ours_looser > 0) {
            fmt::print(stderr, "{}: {} cases are looser than stock's\n", name, tally.ours_looser);
        }
    }
    print_row("**all**", all);
    fmt::print("\n{} cases: {:.2f}% exact (target: 99%), {} looser than a sound answer of stock's (target: "
               "0), {} unsound.\n",
               all.cases, all.percent(all.ours_exact), all.ours_looser, all.ours_unsound);
    return all.percent(all.ours_exact) >= 99 && all.ours_looser == 0 && all.ours_unsound == 0 ? 0 : 1;
}

} // namespace
} // namespace boundsmith

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    return boundsmith::run(argc > 1 ? std::stoul(argv[1]) : 1000);
}
