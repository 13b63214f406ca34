// The passes that enforce what the bounds took as given. Each runs beside one of Halide's own.
#pragma once

#include <Halide.h>

extern "C" {

void boundsmith_bound_values_for_lowering(
    const std::vector<std::string> &order, const std::map<std::string, Halide::Internal::Function> &funcs,
    Halide::Internal::FuncValueBounds &values);
void boundsmith_after_image_checks(
    Halide::Internal::Stmt &stmt, const Halide::Internal::FuncValueBounds &values, bool has_device,
    bool is_watched);
void boundsmith_after_storage_folding(
    Halide::Internal::Stmt &stmt, const std::map<std::string, Halide::Internal::Function> &funcs);
void boundsmith_after_solving_for_a_warm_up(Halide::Internal::Interval &solution);
void boundsmith_after_trimming(Halide::Internal::Stmt &stmt);
// Runs Halide's pass, and spares it the answers that it would not read.
void boundsmith_around_bounding_allocations(
    const Halide::Internal::Stmt &stmt, const std::function<void()> &pass);
void boundsmith_before_gpu_offload(Halide::Internal::Stmt &stmt, const Halide::Target &target);
void boundsmith_before_parallel_tasks(Halide::Internal::Stmt &stmt);
}
