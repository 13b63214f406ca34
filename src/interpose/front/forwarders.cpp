// The symbols that stand in front of libHalide's. This library needs no Halide, so any process may load it.
// It touches no argument until it knows which Halide is calling.
#include "src/halide/late_passes.h"
#include "src/halide/plugin.h"
#include "src/preload/dispatch.h"
#include "src/preload/queries.h"
#include "src/preload/watching.h"

namespace Halide::Internal {
namespace {

using Outputs = const std::vector<Function> &;

template <auto own, void *(*find)(const char *)>
auto namesake() {
    static const auto found =
        reinterpret_cast<decltype(own)>(find(boundsmith::symbol_of(reinterpret_cast<void *>(own))));
    return found;
}

template <auto own>
auto in_force() {
    return boundsmith::is_engine_in_force()
               ? namesake<own, boundsmith::in_engine>()
               : namesake<own, boundsmith::in_halide>();
}

template <auto own>
auto answering() {
    return boundsmith::has_referee() ? namesake<own, boundsmith::in_referee>() : in_force<own>();
}

template <class WatchedPass>
Stmt explained(Values values, WatchedPass pass) {
    if (!boundsmith::is_engine_in_force()) {
        return pass();
    }
    static const auto explaining =
        reinterpret_cast<decltype(&boundsmith_explaining)>(boundsmith::in_engine("boundsmith_explaining"));
    Stmt result;
    explaining(values, [&] { result = pass(); });
    return result;
}

// Runs one of the engine's own passes, under the clock of its queries.
template <class Pass, class Result, class... Arguments>
Result enforced(const char *pass, Result result, const Arguments &...arguments) {
    if (boundsmith::is_engine_in_force()) {
        const boundsmith::CountedQuery counted;
        reinterpret_cast<Pass *>(boundsmith::in_engine(pass))(result, arguments...);
    }
    return result;
}
#define ENFORCED(pass, ...) enforced<decltype(pass)>(#pass, __VA_ARGS__)

thread_local bool is_lowering = false;
thread_local bool is_sliding = false;
thread_local boundsmith::PassWatcher *watcher = nullptr;

Stmt watched(boundsmith::WatchedPass pass, const Stmt &before, Funcs funcs, const FuncValueBounds *values,
             Stmt after) {
    if (watcher != nullptr) {
        watcher->saw({pass, before, after, funcs, values});
    }
    return after;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)
#define FORWARD(Result, name, parameters, arguments)                                                         \
    Result name parameters {                                                                                 \
        return in_force<BOUNDSMITH_OWN(Result, name, parameters)>() arguments;                               \
    }

#define QUERY(Result, name, parameters, arguments)                                                           \
    Result name parameters {                                                                                 \
        const auto answer = answering<BOUNDSMITH_OWN(Result, name, parameters)>();                           \
        const boundsmith::CountedQuery counted;                                                              \
        return answer arguments;                                                                             \
    }

// These stay Halide's. They are the passes that refuse an unbounded access.
#define EXPLAIN(name, parameters, arguments)                                                                 \
    Stmt name parameters {                                                                                   \
        return explained(values, [&] {                                                                       \
            return namesake<BOUNDSMITH_OWN(Stmt, name, parameters), boundsmith::in_halide>() arguments;      \
        });                                                                                                  \
    }

BOUNDSMITH_QUERIES(QUERY)
QUERY(void, merge_boxes, (Box & a, const Box &b), (a, b))
QUERY(Stmt, clamp_unsafe_accesses, (const Stmt &s, Funcs funcs, FuncValueBounds &values), (s, funcs, values))

FuncValueBounds compute_function_value_bounds(Names order, Funcs funcs) {
    const auto answer = answering<&compute_function_value_bounds>();
    const boundsmith::CountedQuery counted;
    if (!is_lowering || !boundsmith::is_engine_in_force() || boundsmith::has_referee()) {
        return answer(order, funcs);
    }
    FuncValueBounds values;
    reinterpret_cast<decltype(&boundsmith_bound_values_for_lowering)>(
        boundsmith::in_engine("boundsmith_bound_values_for_lowering"))(order, funcs, values);
    return values;
}

FORWARD(Values, empty_func_value_bounds, (), ())
FORWARD(std::ostream &, operator<<, (std::ostream & stream, const Box &box), (stream, box))
FORWARD(void, bounds_test, (), ())

EXPLAIN(bounds_inference,
        (Stmt s, Outputs outputs, Names order, const std::vector<std::vector<std::string>> &groups,
         Funcs funcs, Values values, const Target &target),
        (std::move(s), outputs, order, groups, funcs, values, target))
EXPLAIN(allocation_bounds_inference, (Stmt s, Funcs funcs, Values values), (std::move(s), funcs, values))

Stmt add_image_checks(const Stmt &s, Outputs outputs, const Target &target, Names order, Funcs funcs,
                      Values values, bool copies) {
    const auto pass = namesake<&add_image_checks, boundsmith::in_halide>();
    const Stmt checked =
        explained(values, [&] { return pass(s, outputs, target, order, funcs, values, copies); });
    return watched(boundsmith::WatchedPass::add_image_checks, s, funcs, &values,
                   ENFORCED(boundsmith_after_image_checks, checked, values, copies, watcher != nullptr));
}

Stmt storage_folding(const Stmt &s, Funcs funcs) {
    const Stmt folded = namesake<&storage_folding, boundsmith::in_halide>()(s, funcs);
    return watched(boundsmith::WatchedPass::storage_folding, s, funcs, nullptr,
                   ENFORCED(boundsmith_after_storage_folding, folded, funcs));
}

Stmt inject_gpu_offload(const Stmt &s, const Target &target) {
    return namesake<&inject_gpu_offload, boundsmith::in_halide>()(
        ENFORCED(boundsmith_before_gpu_offload, s, target), target);
}

Stmt bound_small_allocations(const Stmt &s) {
    const auto pass = namesake<&bound_small_allocations, boundsmith::in_halide>();
    if (!boundsmith::is_engine_in_force()) {
        return pass(s);
    }
    static const auto around = reinterpret_cast<decltype(&boundsmith_around_bounding_allocations)>(
        boundsmith::in_engine("boundsmith_around_bounding_allocations"));
    // The clock runs while the engine prepares, and not while Halide's pass does its own work.
    std::optional<boundsmith::CountedQuery> preparing(std::in_place);
    Stmt result;
    around(s, [&] {
        preparing.reset();
        result = pass(s);
    });
    return result;
}

Stmt lower_parallel_tasks(const Stmt &s, std::vector<LoweredFunc> &closures, Name name,
                          const Target &target) {
    return namesake<&lower_parallel_tasks, boundsmith::in_halide>()(
        ENFORCED(boundsmith_before_parallel_tasks, s), closures, name, target);
}

Stmt trim_no_ops(Stmt s) {
    return ENFORCED(boundsmith_after_trimming, namesake<&trim_no_ops, boundsmith::in_halide>()(std::move(s)));
}

Interval solve_for_inner_interval(const Expr &condition, Name variable) {
    const Interval solution =
        namesake<&solve_for_inner_interval, boundsmith::in_halide>()(condition, variable);
    return is_sliding ? ENFORCED(boundsmith_after_solving_for_a_warm_up, solution) : solution;
}

Stmt sliding_window(const Stmt &s, Funcs funcs) {
    const ScopedValue<bool> sliding(is_sliding, true);
    return watched(boundsmith::WatchedPass::sliding_window, s, funcs, nullptr,
                   namesake<&sliding_window, boundsmith::in_halide>()(s, funcs));
}

Module lower(Outputs outputs, Name name, const Target &target, const std::vector<Argument> &arguments,
             LinkageType linkage, const std::vector<Stmt> &requirements, bool traces,
             const std::vector<IRMutator *> &passes) {
    const auto pass =
        boundsmith::has_referee()
            ? namesake<&lower, boundsmith::in_referee>()
            : namesake<&lower, boundsmith::in_halide>();
    const ScopedValue<bool> lowering(is_lowering, true);
    return pass(outputs, name, target, arguments, linkage, requirements, traces, passes);
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)

bool Box::maybe_unused() const {
    static const auto find = boundsmith::is_engine_in_force() ? boundsmith::in_engine : boundsmith::in_halide;
    static const auto answer =
        reinterpret_cast<bool (*)(const Box *)>(find("_ZNK6Halide8Internal3Box12maybe_unusedEv"));
    return answer(this);
}

} // namespace Halide::Internal

void boundsmith_watch(boundsmith::PassWatcher *watcher) {
    Halide::Internal::watcher = watcher;
}
