// Random chains of windows, under random schedules, against the same Funcs with no schedule.
#include "test/src/pipelines/fixture.h"
#include "test/src/pipelines/slow_property.h"

namespace boundsmith {
namespace {

int from(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <class Value>
Value one_of(std::initializer_list<Value> values) {
    return *(values.begin() + from(0, static_cast<int>(values.size()) - 1));
}

struct Stencil {
    int kind = from(0, 9);
    int width = from(1, 3);
    int offset = from(-2, 2);
    // Whether it also reads the stage before its producer.
    bool skips = from(0, 5) == 0;
    bool has_an_update = from(0, 4) == 0;

    Expr index(const Expr &at) const {
        const std::array<Expr, 7> odd{
            -at, at / 2, at * 2, at * 5 / -4, clamp(at, 2, 9), 11 - min(at, 6), at * 2 / 3};
        return (kind < 7 ? odd.at(static_cast<size_t>(kind)) : at) + offset;
    }
};

std::vector<Func> chain_of(const std::vector<Stencil> &stencils) {
    std::vector<Func> stages{Func("s0")};
    stages[0](x, y) = x * 131 + y * y + 1;
    for (const Stencil &stencil : stencils) {
        const Func &producer = stages.back();
        const Expr row = stencil.index(y);
        Expr value = producer(x, row) * 3 + producer(x + stencil.width / 2, row + stencil.width);
        if (stencil.skips && stages.size() > 1) {
            value += stages[stages.size() - 2](x, y);
        }
        Func stage("s" + std::to_string(stages.size()));
        stage(x, y) = stencil.has_an_update ? x : value;
        if (stencil.has_an_update) {
            stage(x, y) += value;
        }
        stages.push_back(stage);
    }
    return stages;
}

const Var inner("inner");

void split_at_random(Stage stage, const Var &loop, bool is_update, bool is_output) {
    using enum TailStrategy;
    const TailStrategy tail =
        is_output   ? one_of({GuardWithIf, GuardWithIf, is_update ? ShiftInwardsAndBlend : ShiftInwards})
        : is_update ? one_of({GuardWithIf, RoundUp, RoundUpAndBlend, ShiftInwardsAndBlend})
                    : one_of({GuardWithIf, RoundUp, ShiftInwards, PredicateStores, PredicateLoads});
    const int factor = from(2, 4);
    const int style = from(0, is_output ? 0 : 2);
    RC_LOG() << stage.name() << " splits " << loop << " by " << factor << " with " << tail << " as " << style
             << '\n';
    stage.split(loop, loop, inner, factor, tail);
    if (style > 0) {
        style == 1 ? stage.unroll(inner) : stage.vectorize(inner);
    }
}

void schedule_at_random(std::vector<Func> &stages, const std::vector<Stencil> &stencils) {
    Func &out = stages.back();
    const bool has_strips = from(0, 1) == 0;
    if (has_strips) {
        split_at_random(out, y, false, true);
    }
    // From the outermost. A Func can be no further in than those that call it, unless it is inside its only
    // one.
    std::vector<LoopLevel> levels{{out, y}, {out, has_strips ? inner : y}, {out, x}};
    for (size_t i = stages.size() - 1; i-- > 0;) {
        Func &stage = stages[i];
        const bool is_shared = i + 1 < stencils.size() && stencils[i + 1].skips;
        levels.resize(is_shared ? 1 : levels.size());
        const auto level = static_cast<size_t>(from(0, static_cast<int>(levels.size()) - 1));
        const int storage = from(0, 5);
        RC_LOG() << stage.name() << " is at level " << level << " and stored as " << storage << '\n';
        stage.compute_at(levels[level]).store_in(MemoryType::Heap);
        if (storage > 0) {
            stage.store_at(storage == 1 ? levels.front() : LoopLevel::root());
        }
        levels.resize(level + 1);
        if (from(0, 2) == 0) {
            split_at_random(stage, one_of({x, y, y}), false, false);
        }
        if (stage.has_update_definition() && from(0, 1) == 0) {
            split_at_random(stage.update(), y, true, false);
        } else if (stage.has_update_definition()) {
            stage.update().unscheduled();
        } else if (from(0, 3) == 0) {
            levels.emplace_back(stage, y);
        }
    }
}

TEST(SlidingProperty, NoScheduleChangesAValue) {
    check_slow_property(40, [] {
        std::vector<Stencil> stencils(static_cast<size_t>(from(1, 4)));
        stencils.back().has_an_update = false;
        const std::vector<int> size{from(1, 5), from(4, 19)};
        std::vector<Func> stages = chain_of(stencils);
        for (const Func &stage : stages) {
            RC_LOG() << stage.name() << " = " << stage.value()
                     << (stage.has_update_definition() ? ", then " : "")
                     << (stage.has_update_definition() ? stage.update_value() : Expr("")) << '\n';
        }
        RC_LOG() << size[0] << " by " << size[1] << '\n';
        schedule_at_random(stages, stencils);
        std::vector<Func> plain = chain_of(stencils);
        std::ranges::for_each(plain, [](Func &stage) { stage.compute_root(); });
        RC_ASSERT(run(stages.back(), size) == run(plain.back(), size));
    });
}

} // namespace
} // namespace boundsmith
