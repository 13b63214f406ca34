#include "src/halide/late_passes.h"

#include "src/engine/allocation_names.h"
#include "src/engine/confine_indices.h"
#include "src/engine/deferred_checks.h"
#include "src/engine/empty_regions.h"
#include "src/engine/fragile_storage.h"
#include "src/engine/inputs_in_regions.h"
#include "src/engine/loop_repairs.h"
#include "src/engine/narrow_kernels.h"
#include "src/engine/region_checks.h"
#include "src/engine/value_bounds.h"

using Halide::Internal::Stmt;

void boundsmith_bound_values_for_lowering(
    const std::vector<std::string> &order, const boundsmith::FuncsByName &funcs,
    Halide::Internal::FuncValueBounds &values) {
    values = boundsmith::compute_function_value_bounds(order, funcs, true);
}

void boundsmith_after_image_checks(
    Stmt &stmt, const Halide::Internal::FuncValueBounds &values, bool has_device, bool is_watched) {
    // Under `bisect`, this pipeline may be stock's.
    if (boundsmith::find_note(values, boundsmith::Note::clamped) != nullptr) {
        stmt = boundsmith::propose_no_negative_extent(stmt);
        stmt =
            boundsmith::check_regions_fit(boundsmith::guard_inputs_in_regions(stmt, has_device), !is_watched);
    }
}

void boundsmith_after_storage_folding(
    Stmt &stmt, const std::map<std::string, Halide::Internal::Function> &funcs) {
    boundsmith::drop_rings_without_a_loop(stmt, funcs);
    stmt = boundsmith::confine_indices(stmt, funcs);
}

void boundsmith_after_solving_for_a_warm_up(Halide::Internal::Interval &solution) {
    solution = boundsmith::if_surely_inhabited(solution);
}

void boundsmith_after_trimming(Stmt &stmt) {
    stmt = boundsmith::saturate_trimmed_loops(stmt);
}

void boundsmith_around_bounding_allocations(const Stmt &stmt, const std::function<void()> &pass) {
    const boundsmith::AllocationNames names(stmt);
    pass();
}

void boundsmith_before_parallel_tasks(Stmt &stmt) {
    stmt = boundsmith::with_deferred_checks(stmt);
}

void boundsmith_before_gpu_offload(Stmt &stmt, const Halide::Target &target) {
    stmt = boundsmith::narrow_kernels(stmt, target);
}
