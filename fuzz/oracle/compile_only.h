// Pipelines that are compiled for another machine, and not run.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/oracle/outcome.h"

namespace boundsmith::fuzz {

struct CompileTarget {
    // As case files and the command line give it.
    const char *name;
    // As Halide does.
    const char *description;
    bool is_gpu;
};

inline constexpr std::array<CompileTarget, 9> compile_targets{{
    {"compile-metal", "x86-64-osx-metal-no_runtime", true},
    {"compile-arm-64", "arm-64-linux-no_runtime", false},
    {"compile-webgpu", "x86-64-linux-webgpu-no_runtime", true},
    {"compile-arm-32", "arm-32-linux-no_runtime", false},
    {"compile-d3d12", "x86-64-windows-d3d12compute-no_runtime", true},
    {"compile-hexagon", "hexagon-32-qurt-hvx-no_runtime", false},
    {"compile-vulkan", "x86-64-linux-vulkan-vk_v13-vk_int8-vk_int16-no_runtime", true},
    {"compile-wasm", "wasm-32-wasmrt-wasm_simd128-no_runtime", false},
    {"compile-cuda", "x86-64-linux-cuda-cuda_capability_61-no_runtime", true},
}};

// Null for a target that pipelines run on.
const CompileTarget *compile_target_named(const std::string &name);
inline bool is_compile_only(const std::string &target) {
    return compile_target_named(target) != nullptr;
}

// Lowering also writes the GPU kernels. Sets the outcome's symptom if it fails, and its time in any case.
std::optional<Halide::Module>
timed_lowering(const PipelineCase &pipeline, const std::string &name, const Halide::Target &target,
               Outcome &outcome, bool is_terse = false);

// `quick` stops at LLVM's IR, unoptimized, and leaves out the host code of a GPU pipeline. Halide's errors
// pass through.
void compile_and_discard(const Halide::Module &module, bool quick);

} // namespace boundsmith::fuzz
