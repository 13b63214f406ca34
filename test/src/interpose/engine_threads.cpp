// Lowers pipelines on several threads at once, and checks the region that each asks for.
#include <Halide.h>

#include <future>
#include <iostream>

namespace {

using Halide::Func;

// An index Func, a shift that stock gets wrong, a reduction and a guarded tail.
bool asks_for_the_right_region(int offset) {
    const Halide::Var x;
    const Halide::RDom r(0, 4);
    const Halide::ImageParam in(Halide::Int(32), 1);
    Func index;
    Func table;
    Func out;
    index(x) = ((x - 8) << (x % 4)) + offset;
    table(x) = sum(in(x + r));
    out(x) = table(index(x));
    index.compute_root();
    table.compute_root().vectorize(x, 4, Halide::TailStrategy::GuardWithIf);
    out.bound(x, 0, 16);
    std::ostringstream text;
    text << out.compile_to_module({in}, "pipeline", Halide::get_host_target());
    return text.str().find(", 0, " + std::to_string(offset - 64) + ", " + std::to_string(offset + 59) +
                           ", ") != std::string::npos;
}

} // namespace

int main() {
    constexpr int threads = 6;
    constexpr int rounds = 8;
    std::vector<std::future<int>> wrong(threads);
    for (int thread = 0; thread < threads; thread++) {
        wrong[static_cast<size_t>(thread)] = std::async(std::launch::async, [thread] {
            int count = 0;
            for (int round = 0; round < rounds; round++) {
                count += asks_for_the_right_region(thread * rounds + round) ? 0 : 1;
            }
            return count;
        });
    }
    int total = 0;
    for (std::future<int> &count : wrong) {
        total += count.get();
    }
    std::cout << total << " of " << threads * rounds << " pipelines asked for a wrong region\n";
    return total == 0 ? 0 : 1;
}
