// One pipeline's statement, as Halide's own passes left it at four points.
#pragma once

#include "src/interpose/front/watching.h"

namespace boundsmith {

// A call of this name in a statement has the arguments (Func, variable, its bound, the bound of its RDom).
inline constexpr const char *reduction_bound = "boundsmith.reduction_end";

// Accesses still have one index for each dimension, and still have their promises.
struct Lowering {
    std::string name;
    // The most elements that the target lets a buffer span.
    int64_t largest_buffer = INT32_MAX;
    // With the region that each stage computes. Only this one has calls of `reduction_end`.
    Halide::Internal::Stmt inferred;
    Halide::Internal::Stmt slid;
    // With allocations and image checks.
    Halide::Internal::Stmt checked;
    Halide::Internal::Stmt folded;

    bool slides() const;
};

// Follows the lowering that this thread does while it lives.
class LoweringRecorder final : private PassWatcher {
public:
    explicit LoweringRecorder(decltype(&boundsmith_watch) watch);
    LoweringRecorder(const LoweringRecorder &) = delete;
    LoweringRecorder &operator=(const LoweringRecorder &) = delete;
    ~LoweringRecorder() override;

    Lowering take(const std::string &name, const Halide::Target &target);

private:
    void saw(const PassRun &run) override;

    decltype(&boundsmith_watch) watch_;
    Lowering seen_;
    Halide::Internal::FuncValueBounds values_;
};

// Between processes of one build, in Halide's own serialization.
void save(const Lowering &lowering, const std::string &path);
Lowering load_lowering(const std::string &path);

} // namespace boundsmith
