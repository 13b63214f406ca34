// All that differs between versions of Halide: what it calls, how it spells a loop and a load, and how a
// mutator is run. The build refuses those spellings in any other file.
#pragma once

#include <Halide.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace boundsmith {

// Of the headers that this is compiled against.
inline std::string halide_version() {
    return std::to_string(HALIDE_VERSION_MAJOR) + "." + std::to_string(HALIDE_VERSION_MINOR) + "." +
           std::to_string(HALIDE_VERSION_PATCH);
}

// Halide carries the text of its runtime header, to put into generated C. These lines there give its version.
inline constexpr const char *runtime_header_symbol = "halide_internal_runtime_header_HalideRuntime_h";
inline constexpr std::array version_lines{
    "#define HALIDE_VERSION_MAJOR ", "#define HALIDE_VERSION_MINOR ", "#define HALIDE_VERSION_PATCH "};

// The first stands for all of the replaced symbols. Its name depends on the C++ library's ABI, too.
inline constexpr const char *replaced_symbol = "_ZN6Halide8Internal23empty_func_value_boundsB5cxx11Ev";
inline constexpr const char *maybe_unused_symbol = "_ZNK6Halide8Internal3Box12maybe_unusedEv";
inline constexpr const char *optimizer_symbol = "_ZN6Halide8Internal12CodeGen_LLVM15optimize_moduleEv";

// Whether the loaded Halide numbers its intrinsics as the headers do. Builds between releases may not.
inline bool has_our_intrinsics() {
    using Halide::Internal::Call;
    const auto is_named = [](Call::IntrinsicOp op, std::string_view name) {
        return Call::get_intrinsic_name(op) == name;
    };
    return is_named(Call::if_then_else, "if_then_else") &&
           is_named(Call::promise_clamped, "promise_clamped") && is_named(Call::widening_sub, "widening_sub");
}

inline const Halide::Expr &extent_of(const Halide::Internal::For &loop) {
    return loop.extent;
}

inline Halide::Internal::Stmt
make_loop(const std::string &name, const Halide::Expr &min, const Halide::Expr &extent,
          Halide::Internal::ForType kind, Halide::Partition partition, Halide::DeviceAPI device,
          const Halide::Internal::Stmt &body) {
    return Halide::Internal::For::make(name, min, extent, kind, partition, device, body);
}

// Halide keeps a loop's range in lets of the loop's name and these suffixes, for bounds queries to use.
inline constexpr const char *loop_min_suffix = ".loop_min";
inline constexpr const char *loop_max_suffix = ".loop_max";
inline constexpr const char *loop_extent_suffix = ".loop_extent";

inline Halide::Expr
make_load(Halide::Type type, const std::string &name, const Halide::Expr &index,
          const Halide::Expr &predicate, Halide::Internal::ModulusRemainder alignment = {},
          const Halide::Buffer<> &image = {}, const Halide::Parameter &param = {}) {
    return Halide::Internal::Load::make(type, name, index, image, param, predicate, alignment);
}

template <class Mutator, class Code>
Code mutated(Mutator &&mutator, const Code &code) {
    return std::forward<Mutator>(mutator).mutate(code);
}

} // namespace boundsmith

// Shorthands for the table.
namespace Halide::Internal {
using Boxes = std::map<std::string, Box>;
using InScope = const Scope<Interval> &;
using Values = const FuncValueBounds &;
using Name = const std::string &;
using Names = const std::vector<std::string> &;
using Funcs = const std::map<std::string, Function> &;
using Outputs = const std::vector<Function> &;
using Groups = const std::vector<std::vector<std::string>> &;
using Constants = const Scope<ConstantInterval> &;
using ConstantsCache = std::map<Expr, ConstantInterval, ExprCompare> *;
using Inverse = std::pair<bool, Expr>;
} // namespace Halide::Internal

// The table of Halide's entry points. The front library, the recorder and a built-in engine are generated
// from it, and cmake/EntryPoints.cmake reads the names. A row starts (result, name, parameters, arguments).
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off

// One overload of a function in the table.
#define BOUNDSMITH_OWN(Result, name, parameters) static_cast<Result(*) parameters>(&name)

// The engine answers these in place of Bounds.cpp.
#define BOUNDSMITH_QUERIES(ROW) \
    ROW(Interval, bounds_of_expr_in_scope, (const Expr &e, InScope scope, Values values, bool constant), (e, scope, values, constant)) \
    ROW(Interval, find_constant_bounds, (const Expr &e, InScope scope), (e, scope)) \
    ROW(Expr, find_constant_bound, (const Expr &e, Direction direction, InScope scope), (e, direction, scope)) \
    ROW(Box, box_union, (const Box &a, const Box &b), (a, b)) \
    ROW(Box, box_intersection, (const Box &a, const Box &b), (a, b)) \
    ROW(bool, boxes_overlap, (const Box &a, const Box &b), (a, b)) \
    ROW(bool, box_contains, (const Box &a, const Box &b), (a, b)) \
    ROW(Expr, span_of_bounds, (const Interval &bounds), (bounds)) \
    ROW(FuncValueBounds, compute_function_value_bounds, (Names order, Funcs funcs), (order, funcs)) \
    BOUNDSMITH_BOX_QUERIES(ROW, boxes_required, box_required) \
    BOUNDSMITH_BOX_QUERIES(ROW, boxes_provided, box_provided) \
    BOUNDSMITH_BOX_QUERIES(ROW, boxes_touched, box_touched)

#define BOUNDSMITH_BOX_QUERIES(ROW, all, one) \
    ROW(Boxes, all, (const Expr &e, InScope scope, Values values), (e, scope, values)) \
    ROW(Boxes, all, (Stmt s, InScope scope, Values values), (s, scope, values)) \
    ROW(Box, one, (const Expr &e, Name name, InScope scope, Values values), (e, name, scope, values)) \
    ROW(Box, one, (Stmt s, Name name, InScope scope, Values values), (s, name, scope, values))

// And these, which change an argument.
#define BOUNDSMITH_CHANGING_QUERIES(ROW) \
    ROW(void, merge_boxes, (Box &a, const Box &b), (a, b)) \
    ROW(Stmt, clamp_unsafe_accesses, (const Stmt &s, Funcs funcs, FuncValueBounds &values), (s, funcs, values))

// The engine answers these in place of Halide's other analyses of ranges. In the files of the last column,
// which are kept, the name still means Halide's own function.
#define BOUNDSMITH_RANGE_QUERIES(RANGE) \
    RANGE(ConstantInterval, derivative_bounds, (const Expr &e, Name variable, Constants slopes), (e, variable, slopes), "Monotonic.cpp") \
    RANGE(Monotonic, is_monotonic, (const Expr &e, Name variable, Constants slopes), (e, variable, slopes), "Monotonic.cpp") \
    RANGE(Monotonic, is_monotonic, (const Expr &e, Name variable, const Scope<Monotonic> &directions), (e, variable, directions), "Monotonic.cpp") \
    RANGE(SolverResult, solve_expression, (const Expr &e, Name variable, const Scope<Expr> &lets), (e, variable, lets), "Solve.cpp Associativity.cpp") \
    RANGE(Interval, solve_for_inner_interval, (const Expr &e, Name variable), (e, variable), "Solve.cpp") \
    RANGE(Interval, solve_for_outer_interval, (const Expr &e, Name variable), (e, variable), "Solve.cpp DerivativeUtils.cpp") \
    RANGE(Expr, and_condition_over_domain, (const Expr &e, InScope scope), (e, scope), "Solve.cpp") \
    RANGE(Expr, or_condition_over_domain, (const Expr &e, InScope scope), (e, scope), "Solve.cpp") \
    RANGE(ConstantInterval, constant_integer_bounds, (const Expr &e, Constants scope, ConstantsCache cache), (e, scope, cache), "ConstantBounds.cpp") \
    RANGE(ModulusRemainder, modulus_remainder, (const Expr &e), (e), "ModulusRemainder.cpp") \
    RANGE(ModulusRemainder, modulus_remainder, (const Expr &e, const Scope<ModulusRemainder> &scope), (e, scope), "ModulusRemainder.cpp")

// These match the very forms that Halide's own solver gives, for floats too, and bound no access.
#define BOUNDSMITH_USERS_OF_STOCKS_SOLVER(ROW) \
    ROW(AssociativeOp, prove_associativity, (Name func, std::vector<Expr> site, std::vector<Expr> values), (func, site, values)) \
    ROW(Inverse, solve_inverse, (Expr e, Name result, Name variable), (e, result, variable))

// What else the replaced files define, but for the member Box::maybe_unused.
#define BOUNDSMITH_OTHER_SYMBOLS(ROW) \
    ROW(Values, empty_func_value_bounds, (), ()) \
    ROW(std::ostream &, operator<<, (std::ostream &stream, const Box &box), (stream, box)) \
    ROW(void, bounds_test, (), ())

// These stay Halide's, and we run around them. The last column is the file of Halide's that calls one.
#define BOUNDSMITH_WRAPPED_PASSES(ROW) BOUNDSMITH_PASSES_FOR_BOTH(ROW) BOUNDSMITH_PASSES_FOR_THE_ENGINE(ROW)

// The sanitizer needs these, so they are wrapped under stock's bounds too.
#define BOUNDSMITH_PASSES_FOR_BOTH(ROW) \
    ROW(Module, lower, (Outputs outputs, Name name, const Target &target, const std::vector<Argument> &arguments, LinkageType linkage, const std::vector<Stmt> &requirements, bool traces, const std::vector<IRMutator *> &passes), (outputs, name, target, arguments, linkage, requirements, traces, passes), "Pipeline.cpp") \
    ROW(Stmt, add_image_checks, (const Stmt &s, Outputs outputs, const Target &target, Names order, Funcs funcs, Values values, bool has_device), (s, outputs, target, order, funcs, values, has_device), "Lower.cpp") \
    ROW(Stmt, storage_folding, (const Stmt &s, Funcs funcs), (s, funcs), "Lower.cpp") \
    ROW(Stmt, lower_safe_promises, (const Stmt &s), (s), "Lower.cpp") \
    ROW(Stmt, storage_flattening, (Stmt s, Outputs outputs, Funcs funcs, const Target &target), (s, outputs, funcs, target), "Lower.cpp") \
    ROW(Stmt, inject_gpu_offload, (const Stmt &s, const Target &target), (s, target), "Lower.cpp") \
    ROW(Stmt, vectorize_loops, (const Stmt &s, Funcs funcs), (s, funcs), "Lower.cpp")

#define BOUNDSMITH_PASSES_FOR_THE_ENGINE(ROW) \
    ROW(Stmt, schedule_functions, (Outputs outputs, Groups groups, Funcs funcs, const Target &target, bool &is_memoized), (outputs, groups, funcs, target, is_memoized), "Lower.cpp") \
    ROW(Stmt, bounds_inference, (Stmt s, Outputs outputs, Names order, Groups groups, Funcs funcs, Values values, const Target &target), (s, outputs, order, groups, funcs, values, target), "Lower.cpp") \
    ROW(Stmt, sliding_window, (const Stmt &s, Funcs funcs), (s, funcs), "Lower.cpp") \
    ROW(Stmt, simplify_correlated_differences, (const Stmt &s), (s), "Lower.cpp") \
    ROW(Stmt, fuse_gpu_thread_loops, (Stmt s), (s), "Lower.cpp") \
    ROW(Stmt, lower_warp_shuffles, (Stmt s, const Target &target), (s, target), "Lower.cpp") \
    ROW(Stmt, partition_loops, (Stmt s), (s), "Lower.cpp") \
    ROW(Stmt, allocation_bounds_inference, (Stmt s, Funcs funcs, Values values), (s, funcs, values), "Lower.cpp") \
    ROW(Stmt, trim_no_ops, (Stmt s), (s), "Lower.cpp") \
    ROW(Stmt, bound_small_allocations, (const Stmt &s), (s), "Lower.cpp") \
    ROW(Stmt, lower_parallel_tasks, (const Stmt &s, std::vector<LoweredFunc> &closures, Name name, const Target &target), (s, closures, name, target), "Lower.cpp")

// The locator is told of each call of these. Every other way to define or schedule a Func that a fault can be
// laid to goes through one. set_dim_type is behind parallel, vectorize, unroll and the GPU directives.
#define BOUNDSMITH_MARKED_MEMBERS(MEMBER) \
    MEMBER(void, Internal::Function, define, (Internal::Names args, std::vector<Expr> values), args, values) \
    MEMBER(void, Internal::Function, define_update, (const std::vector<Expr> &site, std::vector<Expr> values, const Internal::ReductionDomain &domain), site, values, domain) \
    MEMBER(void, Internal::Function, define_extern, (Internal::Name name, const std::vector<ExternFuncArgument> &args, const std::vector<Type> &types, const std::vector<Var> &vars, NameMangling mangling, DeviceAPI device), name, args, types, vars, mangling, device) \
    MEMBER(Stage &, Stage, split, (const VarOrRVar &old, const VarOrRVar &outer, const VarOrRVar &inner, const Expr &factor, TailStrategy tail), old, outer, inner, factor, tail) \
    MEMBER(Stage &, Stage, fuse, (const VarOrRVar &inner, const VarOrRVar &outer, const VarOrRVar &fused), inner, outer, fused) \
    MEMBER(void, Stage, set_dim_type, (const VarOrRVar &var, Internal::ForType kind), var, kind) \
    MEMBER(Func &, Func, compute_at, (LoopLevel level), level) \
    MEMBER(Func &, Func, store_at, (LoopLevel level), level) \
    MEMBER(Func &, Func, hoist_storage, (LoopLevel level), level) \
    MEMBER(Func &, Func, fold_storage, (const Var &var, const Expr &factor, bool is_forward), var, factor, is_forward) \
    MEMBER(Func &, Func, ring_buffer, (Expr extent), extent) \
    MEMBER(Func &, Func, bound, (const Var &var, Expr min, Expr extent), var, min, extent) \
    MEMBER(Func &, Func, bound_storage, (const Var &var, const Expr &extent), var, extent)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
