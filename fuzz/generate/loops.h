// Random, legal transformations of the loops of one stage.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

struct Loop {
    enum class Kind : uint8_t { serial, unrolled, parallel, vectorized, gpu_block, gpu_thread };
    // A loop level names a Func, and stands for the loops of that name in all of its stages.
    std::string func;
    std::string name;
    Kind kind = Kind::serial;
    // Zero unless it is a constant.
    int extent = 0;

    bool operator==(const Loop &) const = default;
};

// From the outermost loop in.
using Nest = std::vector<Loop>;

class LoopWriter {
public:
    // Directives are added to `schedule`. New names are numbered by its length.
    LoopWriter(Draw &draw, std::vector<Directive> &schedule, std::string stage, Nest loops, bool is_output);

    const Nest &loops() const { return loops_; }

    void transform();
    void vectorize();
    // For an update whose steps may come in any order.
    void reduce_atomically();
    void compute_extra();
    void use_gpu_blocks();
    void use_gpu_threads();

private:
    void add(const std::string &name, const std::vector<std::string> &words);
    std::string fresh(bool reduction, int offset = 0) const;
    std::string tail_for(const Loop &loop);
    // Gives the position of the inner loop.
    size_t split(size_t position, int factor, const std::string &tail);
    void mark(size_t position, Loop::Kind kind, const std::string &directive);
    void reorder_to(Nest order);
    void fuse(size_t outer);
    std::vector<size_t> serial_loops(bool pure_only) const;

    Draw &draw_;
    std::vector<Directive> &schedule_;
    std::string stage_;
    Nest loops_;
    bool is_output_;
    // Halide allows little to follow a split that predicates its stores or its loads.
    bool is_final_ = false;
    bool is_split_ = false;
};

} // namespace boundsmith::fuzz
