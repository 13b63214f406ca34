// Lowered pipelines, compiled to machine code together.
#pragma once

#include <Halide.h>

#include "fuzz/oracle/harness.h"

namespace boundsmith::fuzz {

// Compiles Halide's runtime and hands it to the harness. To be called once, first.
void prepare_runtime(const Halide::Target &target);

// While one exists, LLVM's optimizer is left out, if this Halide can do without it.
class WithoutOptimizer {
public:
    WithoutOptimizer();
    WithoutOptimizer(const WithoutOptimizer &) = delete;
    WithoutOptimizer &operator=(const WithoutOptimizer &) = delete;
    ~WithoutOptimizer();
};

class Batch {
public:
    // `quick` leaves out LLVM's optimizer, which takes most of the time and knows nothing of bounds.
    Batch(const std::vector<Halide::Module> &modules, bool quick);

    harness::Pipeline pipeline(size_t which) const;

private:
    Halide::Target target_;
    Halide::Internal::JITModule code_;
};

} // namespace boundsmith::fuzz
