// Where an index Func is computed changes neither a pipeline's output nor the input that it asks for.
#include "test/src/pipelines/fixture.h"
#include "test/src/pipelines/slow_property.h"

#include <rapidcheck.h>

namespace boundsmith {
namespace {

int pick(int count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count));
}

// Builds the same random graph of Funcs each time, from choices that it records the first time.
class Graph {
public:
    struct Built {
        ImageParam in{Int(32), 1, "in"};
        std::vector<Func> indices;
        Func mid{"mid"};
        Func out{"out"};
        // Auto for no split.
        TailStrategy tail = TailStrategy::Auto;
    };

    Built build() {
        next_ = 0;
        built_ = {};
        for (int i = 0, count = 1 + choose(4); i < count; i++) {
            // Half of them name their arguments the other way round, so a binding that captured would show.
            const std::vector<Var> arguments = choose(2) == 0 ? std::vector{x, y} : std::vector{y, x};
            const Expr first = number(2);
            Func index("index" + std::to_string(i));
            index(arguments) = choose(3) == 0 ? Tuple(first, number(2)) : Tuple(first);
            built_.indices.push_back(index);
        }
        const Expr last = call(built_.indices.back(), 1);
        Expr value = built_.in(choose(2) == 0 ? last : combined(last, 2));
        // Halide 21 crashes if inlining drops the last use of a scheduled Func that calls another.
        for (const Func &index : built_.indices) {
            value += 1000 * call(index, 0);
        }
        built_.mid(x, y) = value;
        built_.out(x, y) = built_.mid(x, y);
        built_.mid.compute_root();
        constexpr std::array tails{
            TailStrategy::Auto, TailStrategy::RoundUp, TailStrategy::GuardWithIf, TailStrategy::ShiftInwards};
        built_.tail = tails.at(static_cast<size_t>(choose(4)));
        if (built_.tail != TailStrategy::Auto) {
            built_.mid.split(x, x, Var("lane"), 4, built_.tail);
        }
        return built_;
    }

private:
    int choose(int count) {
        if (next_ == choices_.size()) {
            choices_.push_back(pick(count));
        }
        return choices_.at(next_++);
    }

    Expr call(const Func &func, int depth) {
        const std::vector<Expr> arguments{number(depth), number(depth)};
        return func.outputs() == 1 ? Expr(func(arguments)) : Expr(func(arguments)[choose(2)]);
    }

    Expr number(int depth) {
        if (depth == 0 || choose(4) == 0) {
            return std::array<Expr, 6>{x, x, y, y, shift_, choose(9) - 3}.at(static_cast<size_t>(choose(6)));
        }
        if (!built_.indices.empty() && choose(2) == 0) {
            return call(
                built_.indices.at(static_cast<size_t>(choose(static_cast<int>(built_.indices.size())))),
                depth - 1);
        }
        return combined(number(depth - 1), depth);
    }

    Expr combined(const Expr &a, int depth) {
        const Expr b = number(depth - 1);
        const int constant = 2 + choose(3);
        const std::array<Expr, 9> forms{
            a + b,
            a - b,
            a * constant,
            a / constant,
            a % constant,
            min(a, b),
            max(a, b),
            select(a < constant, a, b),
            clamp(a, 0, constant)};
        return forms.at(static_cast<size_t>(choose(9)));
    }

    Param<int> shift_{"shift", 3};
    std::vector<int> choices_;
    size_t next_ = 0;
    Built built_;
};

std::pair<Span, std::vector<int>> outcome_of(const Graph::Built &built) {
    const std::vector<int> size{7, 5};
    for (const Func &index : built.indices) {
        RC_LOG() << index.name() << '(' << index.args()[0] << ", " << index.args()[1]
                 << ") = " << testing::PrintToString(index.function().values()) << '\n';
    }
    RC_LOG() << built.mid.value() << '\n' << built.tail << '\n';
    const Span region = needs(built.out, built.in, size);
    Buffer<int> in = built.in.get();
    in.for_each_element([&](int i) { in(i) = i; });
    return {region, run(built.out, size)};
}

TEST(InliningProperty, ChangesNeitherTheOutputNorTheInputAskedFor) {
    // Each case compiles four times.
    check_slow_property(50, [] {
        Graph graph;
        const auto inlined = outcome_of(graph.build());
        Graph::Built built = graph.build();
        // A Func can be no further in than the Funcs that call it.
        int level = 3;
        for (auto index = built.indices.rbegin(); index != built.indices.rend(); ++index) {
            if (pick(4) == 0) {
                continue;
            }
            level = std::min(level, pick(4));
            const std::array levels{
                LoopLevel::root(), LoopLevel::root(), LoopLevel(built.mid, y), LoopLevel(built.mid, x)};
            index->compute_at(levels.at(static_cast<size_t>(level))).store_in(MemoryType::Heap);
            const bool slides = level > 1 && pick(3) == 0;
            if (slides) {
                index->store_root();
            }
            RC_LOG() << index->name() << " at level " << level << (slides ? ", sliding\n" : "\n");
        }
        RC_ASSERT(outcome_of(built) == inlined);
    });
}

} // namespace
} // namespace boundsmith
