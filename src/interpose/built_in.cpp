// Where the engine is built into Halide, its passes are compiled to call these in place of what they wrap.
#include "src/halide/late_passes.h"

namespace Halide::Internal {

using Funcs = std::map<std::string, Function>;

// NOLINTBEGIN(misc-use-internal-linkage)
FuncValueBounds enforced_value_bounds(const std::vector<std::string> &order, const Funcs &funcs) {
    FuncValueBounds values;
    boundsmith_bound_values_for_lowering(order, funcs, values);
    return values;
}

Stmt enforced_image_checks(
    const Stmt &s, const std::vector<Function> &outputs, const Target &target,
    const std::vector<std::string> &order, const Funcs &funcs, const FuncValueBounds &values, bool copies) {
    Stmt result = add_image_checks(s, outputs, target, order, funcs, values, copies);
    boundsmith_after_image_checks(result, values, copies, false);
    return result;
}

Stmt enforced_storage_folding(const Stmt &s, const Funcs &funcs) {
    Stmt result = storage_folding(s, funcs);
    boundsmith_after_storage_folding(result, funcs);
    return result;
}

Interval enforced_warm_up(const Expr &condition, const std::string &variable) {
    Interval solution = solve_for_inner_interval(condition, variable);
    boundsmith_after_solving_for_a_warm_up(solution);
    return solution;
}

Stmt enforced_trimming(Stmt s) {
    Stmt result = trim_no_ops(std::move(s));
    boundsmith_after_trimming(result);
    return result;
}

Stmt enforced_small_allocations(const Stmt &s) {
    Stmt result;
    boundsmith_around_bounding_allocations(s, [&] { result = bound_small_allocations(s); });
    return result;
}

Stmt enforced_gpu_offload(const Stmt &s, const Target &target) {
    Stmt narrowed = s;
    boundsmith_before_gpu_offload(narrowed, target);
    return inject_gpu_offload(narrowed, target);
}

Stmt enforced_parallel_tasks(
    const Stmt &s, std::vector<LoweredFunc> &closures, const std::string &name, const Target &target) {
    Stmt whole = s;
    boundsmith_before_parallel_tasks(whole);
    return lower_parallel_tasks(whole, closures, name, target);
}
// NOLINTEND(misc-use-internal-linkage)

} // namespace Halide::Internal
