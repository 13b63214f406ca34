#include "fuzz/generate/loops.h"

#include "fuzz/cases/directives.h"

namespace boundsmith::fuzz {

using Kind = Loop::Kind;

LoopWriter::LoopWriter(Draw &draw, std::vector<Directive> &schedule, std::string stage, Nest loops,
                       bool is_output)
    : draw_(draw), schedule_(schedule), stage_(std::move(stage)), loops_(std::move(loops)),
      is_output_(is_output) {}

void LoopWriter::add(const std::string &name, const std::vector<std::string> &words) {
    schedule_.push_back({stage_, name, words});
}

std::string LoopWriter::fresh(bool reduction, int offset) const {
    return (reduction ? "r" : "v") + std::to_string(2 * static_cast<int>(schedule_.size()) + offset);
}

std::vector<size_t> LoopWriter::serial_loops(bool pure_only) const {
    std::vector<size_t> positions;
    for (size_t i = 0; i < loops_.size(); i++) {
        if (loops_[i].kind == Kind::serial && !(pure_only && is_reduction(loops_[i].name))) {
            positions.push_back(i);
        }
    }
    return positions;
}

std::string LoopWriter::tail_for(const Loop &loop) {
    std::vector<std::string> tails{
        "GuardWithIf", "GuardWithIf", "Predicate", is_split_ && is_output_ ? "GuardWithIf" : "Auto"};
    if (!is_reduction(loop.name)) {
        const bool is_update = StageName::of(stage_).update >= 0;
        // An output whose inner loop overruns would have to be larger than any size it is given.
        const bool may_overrun = !is_split_ || (!is_update && !is_output_);
        if (may_overrun) {
            tails.insert(tails.end(), {"RoundUp", "RoundUp", "RoundUp"});
        }
        if (may_overrun && !is_update) {
            tails.insert(tails.end(), {"ShiftInwards", "ShiftInwards", "ShiftInwards"});
        }
        if (!is_split_) {
            tails.insert(tails.end(),
                         {"PredicateLoads", "PredicateStores", "ShiftInwardsAndBlend", "RoundUpAndBlend"});
        }
    }
    return draw_.pick_leaning(tails, [](const std::string &tail) { return "split " + tail; });
}

size_t LoopWriter::split(size_t position, int factor, const std::string &tail) {
    const Loop old = loops_[position];
    const Loop outer{
        old.func, fresh(is_reduction(old.name)), Kind::serial, (old.extent + factor - 1) / factor};
    const Loop inner{old.func, fresh(is_reduction(old.name), 1), Kind::serial, factor};
    add("split", {old.name, outer.name, inner.name, std::to_string(factor), tail});
    loops_[position] = inner;
    loops_.insert(loops_.begin() + static_cast<ptrdiff_t>(position), outer);
    is_split_ = true;
    is_final_ = tail == "PredicateStores" || tail == "PredicateLoads" || tail.ends_with("Blend");
    return position + 1;
}

void LoopWriter::mark(size_t position, Kind kind, const std::string &directive) {
    loops_[position].kind = kind;
    add(directive, {loops_[position].name});
}

// Halide keeps a reduction's variables in order, unless it can prove that the order does not matter.
void LoopWriter::reorder_to(Nest order) {
    const auto reductions = [](Nest nest) {
        std::erase_if(nest, [](const Loop &loop) { return !is_reduction(loop.name); });
        return nest;
    };
    if (order == loops_ || reductions(order) != reductions(loops_)) {
        return;
    }
    loops_ = std::move(order);
    std::vector<std::string> names;
    std::transform(loops_.rbegin(), loops_.rend(), std::back_inserter(names), std::mem_fn(&Loop::name));
    add("reorder", names);
}

void LoopWriter::fuse(size_t outer) {
    if (outer + 1 == loops_.size() || loops_[outer + 1].kind != Kind::serial ||
        is_reduction(loops_[outer].name) != is_reduction(loops_[outer + 1].name)) {
        return;
    }
    const Loop fused{loops_[outer].func, fresh(is_reduction(loops_[outer].name)), Kind::serial,
                     loops_[outer].extent * loops_[outer + 1].extent};
    add("fuse", {loops_[outer + 1].name, loops_[outer].name, fused.name});
    loops_[outer] = fused;
    loops_.erase(loops_.begin() + static_cast<ptrdiff_t>(outer) + 1);
    is_split_ = true;
}

void LoopWriter::transform() {
    const std::vector<size_t> serial = serial_loops(false);
    if (serial.empty() || is_final_) {
        return;
    }
    const size_t position = draw_.pick(serial);
    const Loop loop = loops_[position];
    if (draw_.percent(15, "reorder")) {
        Nest order = loops_;
        std::swap(order[position], order[draw_.pick(serial)]);
        reorder_to(order);
    } else if (draw_.percent(15, "fuse")) {
        fuse(position);
    } else if (draw_.percent(7, "rename") && !is_reduction(loop.name)) {
        loops_[position].name = fresh(false);
        add("rename", {loop.name, loops_[position].name});
    } else if (draw_.percent(12, "parallel") && !is_reduction(loop.name) &&
               loops_.front().kind != Kind::gpu_block) {
        mark(position, Kind::parallel, "parallel");
    } else {
        const int factor = draw_.among({2, 2, 3, 4, 4, 5, 8});
        const size_t inner = split(position, factor, tail_for(loop));
        if (factor <= 3 && draw_.percent(30, "unroll")) {
            mark(inner, Kind::unrolled, "unroll");
        }
    }
}

void LoopWriter::vectorize() {
    const std::vector<size_t> pure = serial_loops(true);
    if (pure.empty() || is_final_ || loops_.back().kind == Kind::parallel) {
        return;
    }
    const int lanes = draw_.among({2, 4, 4, 8});
    mark(split(pure.back(), lanes, tail_for(loops_[pure.back()])), Kind::vectorized, "vectorize");
}

void LoopWriter::reduce_atomically() {
    add("atomic", {});
    const size_t innermost = loops_.size() - 1;
    if (draw_.percent(60)) {
        mark(split(innermost, draw_.among({2, 4}), "GuardWithIf"), Kind::vectorized, "vectorize");
    } else {
        mark(innermost, Kind::parallel, "parallel");
    }
}

void LoopWriter::compute_extra() {
    if (const std::vector<size_t> pure = serial_loops(true); !pure.empty()) {
        split(draw_.pick(pure), draw_.among({4, 5, 8}), "RoundUp");
    }
}

void LoopWriter::use_gpu_blocks() {
    std::vector<size_t> pure = serial_loops(true);
    pure.erase(pure.begin(), pure.end() - std::min<ptrdiff_t>(std::ssize(pure), 2));
    for (auto position = pure.rbegin(); position != pure.rend(); ++position) {
        const bool is_update = StageName::of(stage_).update >= 0;
        const int threads = draw_.among({2, 3, 4, 8});
        split(*position, threads,
              draw_.among<const char *>(
                  {"GuardWithIf", "RoundUp", is_update ? "GuardWithIf" : "ShiftInwards"}));
        mark(*position, Kind::gpu_block, "gpu_blocks");
        mark(*position + 1, Kind::gpu_thread, "gpu_threads");
    }
    Nest order = loops_;
    const auto threads = std::stable_partition(order.begin(), order.end(), [](const Loop &loop) {
        return loop.kind == Kind::gpu_block;
    });
    std::stable_partition(threads, order.end(), [](const Loop &loop) {
        return loop.kind == Kind::gpu_thread;
    });
    reorder_to(order);
}

void LoopWriter::use_gpu_threads() {
    if (const std::vector<size_t> pure = serial_loops(true); !pure.empty()) {
        // A whole dimension may be more threads than a block can have.
        mark(split(pure.back(), draw_.among({2, 4, 7, 16}), "GuardWithIf"), Kind::gpu_thread, "gpu_threads");
    }
}

} // namespace boundsmith::fuzz
