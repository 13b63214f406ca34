// Lowered pipelines, compiled to machine code together.
#pragma once

#include <Halide.h>

#include "fuzz/oracle/harness.h"

namespace boundsmith::fuzz {

// What to put in HL_LLVM_ARGS for a process that compiles quickly.
inline constexpr const char *quick_llvm_options =
    "-opt-bisect-limit=0 -opt-bisect-verbose=false -optimize-regalloc=false";

// Compiles Halide's runtime and hands it to the harness. To be called once, first.
void prepare_runtime(const Halide::Target &target);

// While one exists, LLVM's optimizer is left out.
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
