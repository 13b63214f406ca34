#include "src/interpose/wrappers.h"

#include "src/add_image_checks/deferred_checks.h"
#include "src/add_image_checks/empty_regions.h"
#include "src/add_image_checks/inputs_in_regions.h"
#include "src/add_image_checks/region_checks.h"
#include "src/bounds/allocation_names.h"
#include "src/boxes/losses.h"
#include "src/clamp_unsafe_accesses/confine_indices.h"
#include "src/ranges/solver.h"
#include "src/repairs/async_producers.h"
#include "src/repairs/checked_storage.h"
#include "src/repairs/correlated_differences.h"
#include "src/repairs/extern_regions.h"
#include "src/repairs/fall_backs.h"
#include "src/repairs/guarded_loads.h"
#include "src/repairs/inference_inputs.h"
#include "src/repairs/loop_nests.h"
#include "src/repairs/loop_repairs.h"
#include "src/repairs/narrow_kernels.h"
#include "src/repairs/schedule_repairs.h"
#include "src/repairs/vulkan_kernels.h"
#include "src/sanitizer/folds.h"
#include "src/sanitizer/sanitizer.h"
#include "src/sliding_window/chained_folds.h"
#include "src/sliding_window/sliding_window.h"

namespace Halide::Internal {
namespace {

using boundsmith::SolvingPass;
using boundsmith::sanitizer::Sanitizer;

// Of the lowering in hand, if it is sanitized.
thread_local Sanitizer *sanitizer = nullptr;
thread_local bool is_in_lower = false;

// For the passes that refuse an unbounded access. Their error gains the reason.
template <class Pass>
Stmt explained(Values values, Funcs funcs, Pass pass) {
    Stmt result;
    boundsmith::Losses::of_this_thread().explaining(values, funcs, [&] { result = pass(); });
    return result;
}

} // namespace

// The signatures are Halide's.
// NOLINTBEGIN(performance-unnecessary-value-param,clang-diagnostic-return-type-c-linkage)

Module boundsmith_around_lower(
    lower_pass pass, Outputs outputs, Name name, const Target &target, const std::vector<Argument> &arguments,
    LinkageType linkage, const std::vector<Stmt> &requirements, bool traces,
    const std::vector<IRMutator *> &passes) {
    const ScopedValue<bool> lowering(is_in_lower, true);
    const boundsmith::FallBacks fall_backs(name, pass.count_fall_back);
    std::optional<Sanitizer> own = Sanitizer::if_asked_for(name, target);
    const ScopedValue<Sanitizer *> sanitizing(sanitizer, own ? &*own : nullptr);
    Module module = pass.run(
        outputs, name, own ? own->target() : target, arguments, linkage, requirements, traces, passes);
    if (own) {
        own->finish(module);
    }
    return module;
}

Stmt boundsmith_around_schedule_functions(schedule_functions_pass pass, Outputs outputs, Groups groups,
                                          Funcs funcs, const Target &target, bool &is_memoized) {
    boundsmith::repair_schedules(funcs);
    return boundsmith::repair_loop_nests(pass.run(outputs, groups, funcs, target, is_memoized), funcs);
}

Stmt boundsmith_around_bounds_inference(bounds_inference_pass pass, Stmt s, Outputs outputs, Names order,
                                        Groups groups, Funcs funcs, Values values, const Target &target) {
    const std::set<std::string> absent = boundsmith::never_produced(s, funcs);
    std::vector<std::string> present = order;
    std::erase_if(present, [&](const std::string &name) { return absent.contains(name); });
    const boundsmith::GatheredSelfReads gathered(funcs);
    return boundsmith::with_extern_regions_inside(
        explained(
            values, funcs, [&] { return pass.run(s, outputs, present, groups, funcs, values, target); }),
        funcs);
}

Stmt boundsmith_around_sliding_window(sliding_window_pass /*pass*/, const Stmt &s, Funcs funcs) {
    return boundsmith::slide_windows(s, funcs);
}

Stmt boundsmith_around_simplify_correlated_differences(
    simplify_correlated_differences_pass pass, const Stmt &s) {
    return boundsmith::with_differences_cancelled(s, pass.run);
}

Stmt boundsmith_around_fuse_gpu_thread_loops(fuse_gpu_thread_loops_pass pass, Stmt s) {
    const SolvingPass solving(s, SolvingPass::Results::safe_to_emit);
    return pass.run(s);
}

Stmt boundsmith_around_lower_warp_shuffles(lower_warp_shuffles_pass pass, Stmt s, const Target &target) {
    const SolvingPass solving(s, SolvingPass::Results::safe_to_emit);
    return pass.run(s, target);
}

Stmt boundsmith_around_partition_loops(partition_loops_pass pass, Stmt s) {
    const SolvingPass solving(s, SolvingPass::Results::ideal);
    const Stmt partitioned = pass.run(boundsmith::with_choices_unshared(s));
    return boundsmith::with_exact_loop_limits(
        boundsmith::with_vector_loads_unshared(partitioned), {".prologue", ".epilogue"});
}

Stmt boundsmith_around_allocation_bounds_inference(
    allocation_bounds_inference_pass pass, Stmt s, Funcs funcs, Values values) {
    return explained(values, funcs, [&] { return pass.run(s, funcs, values); });
}

Stmt boundsmith_around_add_image_checks(
    add_image_checks_pass pass, const Stmt &s, Outputs outputs, const Target &target, Names order,
    Funcs funcs, Values values, bool has_device) {
    const auto run = [&] { return pass.run(s, outputs, target, order, funcs, values, has_device); };
    Stmt checked = pass.has_the_engine ? explained(values, funcs, run) : run();
    // Under `bisect`, this pipeline may be stock's.
    if (boundsmith::find_note(values, boundsmith::Note::clamped) == nullptr) {
        if (sanitizer == nullptr) {
            return checked;
        }
        sanitizer->note_stocks_claims(values, funcs);
        return sanitizer->mode().arithmetic ? boundsmith::check_regions_fit(checked, false) : checked;
    }
    checked =
        boundsmith::guard_inputs_in_regions(boundsmith::propose_no_negative_extent(checked), has_device);
    return boundsmith::check_regions_fit(checked, !pass.is_watched);
}

// Each buffer's size is now final.
Stmt boundsmith_around_storage_folding(storage_folding_pass pass, const Stmt &s, Funcs funcs) {
    const auto halides = [&](const Stmt &unfolded) { return pass.run(unfolded, funcs); };
    const auto fold = [&](const Stmt &unfolded) {
        const auto by_link = [&](const Stmt &whole) {
            return boundsmith::folded_link_by_link(whole, funcs, halides);
        };
        return pass.has_the_engine ? boundsmith::folded_throughout(unfolded, funcs, by_link)
                                   : halides(unfolded);
    };
    if (pass.has_the_engine) {
        boundsmith::keep_sound_async_producers(s, funcs);
    }
    Stmt folded = sanitizer != nullptr ? boundsmith::sanitizer::folded_with_notes(s, funcs, fold) : fold(s);
    if (!pass.has_the_engine) {
        return folded;
    }
    return boundsmith::with_ring_loops_from_zero(boundsmith::confine_indices(folded, funcs), funcs);
}

Stmt boundsmith_around_lower_safe_promises(lower_safe_promises_pass pass, const Stmt &s) {
    return sanitizer != nullptr ? Sanitizer::keep_promises(s) : pass.run(s);
}

Stmt boundsmith_around_storage_flattening(
    storage_flattening_pass pass, Stmt s, Outputs outputs, Funcs funcs, const Target &target) {
    const auto flatten = [&](const Stmt &whole, Funcs all) {
        const auto halides = [&](const Stmt &hoisted) { return pass.run(hoisted, outputs, all, target); };
        return pass.has_the_engine ? boundsmith::flattened_with_sound_hoisting(whole, all, halides)
                                   : halides(whole);
    };
    return sanitizer != nullptr ? sanitizer->flatten(s, outputs, funcs, flatten) : flatten(s, funcs);
}

Stmt boundsmith_around_vectorize_loops(vectorize_loops_pass pass, const Stmt &s, Funcs funcs) {
    const Stmt vectorized = pass.run(s, funcs);
    return sanitizer != nullptr ? sanitizer->after_vectorizing(vectorized) : vectorized;
}

Stmt boundsmith_around_trim_no_ops(trim_no_ops_pass pass, Untrimmed s) {
    const SolvingPass solving(s, SolvingPass::Results::ideal);
    return boundsmith::with_exact_loop_limits(pass.run(s), {".new_min", ".new_max"});
}

// It is spared the answers that it would not read.
Stmt boundsmith_around_bound_small_allocations(bound_small_allocations_pass pass, const Stmt &s) {
    const boundsmith::AllocationNames names(s);
    return pass.run(s);
}

Stmt boundsmith_around_inject_gpu_offload(inject_gpu_offload_pass pass, const Stmt &s,
                                          const Target &target BOUNDSMITH_WITH_STRICTNESS(, bool is_strict)) {
    Stmt repaired =
        pass.has_the_engine
            ? boundsmith::narrow_kernels(boundsmith::with_loads_behind_their_guards(s), target)
            : s;
    if (target.has_feature(Target::Vulkan)) {
        repaired = boundsmith::without_vulkan_bool_arguments(
            pass.has_the_engine ? boundsmith::with_sound_vulkan_arithmetic(repaired) : repaired);
    }
    return pass.run(repaired, target BOUNDSMITH_WITH_STRICTNESS(, is_strict));
}

Stmt boundsmith_around_lower_parallel_tasks(
    lower_parallel_tasks_pass pass, const Stmt &s, std::vector<LoweredFunc> &closures, Name name,
    const Target &target) {
    return pass.run(boundsmith::with_deferred_checks(boundsmith::with_loads_behind_their_guards(s)), closures,
                    name, target);
}

// NOLINTEND(performance-unnecessary-value-param,clang-diagnostic-return-type-c-linkage)

} // namespace Halide::Internal

bool boundsmith::is_lowering() {
    return Halide::Internal::is_in_lower;
}
