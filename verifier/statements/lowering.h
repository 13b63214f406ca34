// One pipeline's statement, as Halide's own passes left it at five points.
#pragma once

#include "src/interpose/front/watching.h"
#include "src/ir/places.h"

namespace boundsmith {

struct Lowering {
    std::string name;
    Halide::Target target;
    // With the region that each stage computes, and marks for the bounds of reductions.
    Halide::Internal::Stmt inferred;
    Halide::Internal::Stmt slid;
    // With allocations and image checks.
    Halide::Internal::Stmt checked;
    // The last with an index for each dimension. It has marks for productions and folds.
    Halide::Internal::Stmt folded;
    // The last of all, before kernels and parallel loops are moved into functions of their own.
    Halide::Internal::Stmt flat;
    // They are not saved with the rest, so that a proof outlives a moved line.
    Places places{};

    std::set<std::string> slid_funcs() const;
    bool slides() const { return !slid_funcs().empty(); }
};

// Follows the lowering that this thread does while it lives.
class LoweringRecorder final : private PassWatcher {
public:
    // `first` sees each pass before this does, and goes on watching afterwards.
    explicit LoweringRecorder(decltype(&boundsmith_watch) watch, PassWatcher *first = nullptr);
    LoweringRecorder(const LoweringRecorder &) = delete;
    LoweringRecorder &operator=(const LoweringRecorder &) = delete;
    ~LoweringRecorder() override;

    Lowering take(const std::string &name, const Halide::Module &module);

private:
    void saw(const PassRun &run) override;

    decltype(&boundsmith_watch) watch_;
    PassWatcher *first_;
    Lowering seen_;
    // Stock's. Empty under the engine.
    Halide::Internal::FuncValueBounds values_;
};

// Between processes of one build, in Halide's own serialization.
void save(const Lowering &lowering, const std::string &path);
Lowering load_lowering(const std::string &path);

} // namespace boundsmith
