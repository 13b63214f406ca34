// All that differs between versions of Halide. Each difference is found by trying it, and not by a version's
// number, so that a commit between two releases works too. The build refuses those spellings in any other
// file.
#pragma once

#include <Halide.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <utility>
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

// Of the text of that header, or of Halide.h.
inline std::string version_in(const char *header) {
    std::string version;
    for (const char *part : version_lines) {
        const char *line = header == nullptr ? nullptr : std::strstr(header, part);
        if (line == nullptr) {
            return "of an unknown version";
        }
        const char *number = line + std::strlen(part);
        version.append(version.empty() ? "" : ".").append(number, std::strspn(number, "0123456789"));
    }
    return version;
}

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

namespace features {

template <class Loop>
concept holds_its_last = requires(const Loop &loop) { loop.max; };

template <class Access>
concept can_stream = requires(const Access &access) { access.is_streaming; };

template <class Call>
concept tags_strict_floats = requires { Call::strict_float; };

} // namespace features

// Loops. One holds its min and either its extent or its last value.

inline constexpr bool loops_hold_their_last = features::holds_its_last<Halide::Internal::For>;

// Whichever of the two it holds.
template <class Loop>
const Halide::Expr &far_limit_of(const Loop &loop) {
    if constexpr (features::holds_its_last<Loop>) {
        return loop.max;
    } else {
        return loop.extent;
    }
}

// A constant, if the loop's limits are.
inline Halide::Expr extent_of(const Halide::Internal::For &loop) {
    const Halide::Expr &limit = far_limit_of(loop);
    if (!loops_hold_their_last) {
        return limit;
    }
    const auto *first = loop.min.as<Halide::Internal::IntImm>();
    const auto *last = limit.as<Halide::Internal::IntImm>();
    if (first != nullptr && last != nullptr && std::in_range<int>(last->value - first->value + 1)) {
        return static_cast<int>(last->value - first->value + 1);
    }
    return (Halide::Internal::is_const_zero(loop.min) ? limit : limit - loop.min) + 1;
}

inline Halide::Expr last_of(const Halide::Internal::For &loop) {
    return loops_hold_their_last ? far_limit_of(loop) : loop.min + (far_limit_of(loop) - 1);
}

inline Halide::Internal::Stmt
make_loop(const std::string &name, const Halide::Expr &min, const Halide::Expr &extent,
          Halide::Internal::ForType kind, Halide::Partition partition, Halide::DeviceAPI device,
          const Halide::Internal::Stmt &body) {
    const auto last = [&] {
        const auto *count = extent.as<Halide::Internal::IntImm>();
        const Halide::Expr steps =
            count != nullptr ? Halide::Expr(static_cast<int>(count->value - 1)) : extent - 1;
        return Halide::Internal::is_const_zero(min) ? steps : min + steps;
    };
    return Halide::Internal::For::make(
        name, min, loops_hold_their_last ? last() : extent, kind, partition, device, body);
}

// Over the range of `loop`.
inline Halide::Internal::Stmt
loop_like(const Halide::Internal::For &loop, const std::string &name, const Halide::Internal::Stmt &body) {
    return Halide::Internal::For::make(
        name, loop.min, far_limit_of(loop), loop.for_type, loop.partition_policy, loop.device_api, body);
}

// Halide keeps a loop's range in lets of the loop's name and these suffixes. Where loops hold their last
// value, there is none for the extent, and the others last only until the statement is first simplified.
inline constexpr const char *loop_min_suffix = ".loop_min";
inline constexpr const char *loop_max_suffix = ".loop_max";
inline constexpr const char *loop_extent_suffix = ".loop_extent";

// Whether a let that nothing uses is still there when storage is folded. That ended with the need for those
// above.
template <class Stmt>
inline constexpr bool keeps_unused_lets_of = requires(const Stmt &stmt) { simplify(stmt, false); };
inline constexpr bool keeps_unused_lets = keeps_unused_lets_of<Halide::Internal::Stmt>;

// Accesses.

template <class Load = Halide::Internal::Load>
Halide::Expr make_load(Halide::Type type, const std::string &name, const Halide::Expr &index,
                       const Halide::Expr &predicate, Halide::Internal::ModulusRemainder alignment = {}) {
    if constexpr (features::can_stream<Load>) {
        return Load::make(type, name, index, {}, {}, predicate, alignment, false);
    } else {
        return Load::make(type, name, index, {}, {}, predicate, alignment);
    }
}

// Always a new node, of the same buffer.
template <class Load>
Halide::Expr load_like(const Load &load, Halide::Type type, const Halide::Expr &index,
                       const Halide::Expr &predicate, Halide::Internal::ModulusRemainder alignment) {
    if constexpr (features::can_stream<Load>) {
        return Load::make(
            type, load.name, index, load.image, load.param, predicate, alignment, load.is_streaming);
    } else {
        return Load::make(type, load.name, index, load.image, load.param, predicate, alignment);
    }
}

template <class Store = Halide::Internal::Store>
Halide::Internal::Stmt
make_store(const std::string &name, const Halide::Expr &value, const Halide::Expr &index,
           const Halide::Expr &predicate) {
    if constexpr (features::can_stream<Store>) {
        return Store::make(name, value, index, {}, predicate, {}, false);
    } else {
        return Store::make(name, value, index, {}, predicate, {});
    }
}

// In a user's definition, a read goes to the wrapper that `in()` may later give the Func.
template <class Call = Halide::Internal::Call>
Halide::Expr make_read(const Halide::Internal::Function &func, const std::vector<Halide::Expr> &site,
                       int element = 0, bool is_users = false) {
    if constexpr (requires { Call::make(func, site, element, is_users); }) {
        return Call::make(func, site, element, is_users);
    } else {
        return Call::make(func, site, element);
    }
}

// Compiling for the host.

// Halide 19 takes some of AMD's processors for Intel's, and then uses float16 instructions that they lack.
inline Halide::Target host_target() {
    Halide::Target host = Halide::get_host_target();
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512fp16") == 0) { // NOLINT(readability-implicit-bool-conversion)
        host.set_feature(Halide::Target::AVX512_SapphireRapids, false);
    }
#endif
    return host;
}

// What to put in HL_LLVM_ARGS for a process that compiles quickly. An older LLVM would list each pass that it
// skips.
inline const char *quick_llvm_options() {
    return Halide::Internal::get_llvm_version() >= 210
               ? "-opt-bisect-limit=0 -opt-bisect-verbose=false -optimize-regalloc=false"
               : "-optimize-regalloc=false";
}

// The variable that names functions for Halide to leave out of its runtime. Null for 19, which has none.
inline const char *dropped_functions_variable() {
    return HALIDE_VERSION_MAJOR > 19 ? "HL_RUNTIME_DROP_FUNCS" : nullptr;
}

// Types.

template <class Type>
halide_type_t as_runtime_type(Type type) {
    return {type.code(), static_cast<uint8_t>(type.bits())};
}

inline Halide::Type pointer_to(const halide_handle_cplusplus_type *pointee) {
    return {Halide::Type::Handle, 64, 1, pointee};
}

// Strict floats. Either each step has an intrinsic of its own, or each is an ordinary node inside a tag.

inline constexpr bool tags_strict_floats = features::tags_strict_floats<Halide::Internal::Call>;
inline constexpr const char *strict_float_tag = "strict_float";
// It means what a Cast does, and the simplifier leaves it alone.
inline constexpr const char *strict_cast = "strict_cast";

inline bool halide_has_intrinsic(std::string_view name) {
    using Halide::Internal::Call;
    for (int op = 0; op < Call::IntrinsicOpCount; op++) {
        if (Call::get_intrinsic_name(static_cast<Call::IntrinsicOp>(op)) == name) {
            return true;
        }
    }
    return false;
}

struct StrictStep {
    const char *intrinsic;
    Halide::Internal::IRNodeType node;
    Halide::Expr (*make)(Halide::Expr, Halide::Expr);
};

template <class Node>
constexpr StrictStep strict_step(const char *intrinsic) {
    return {intrinsic, Node::_node_type, Node::make};
}

inline constexpr std::array strict_steps{
    strict_step<Halide::Internal::Add>("strict_add"), strict_step<Halide::Internal::Sub>("strict_sub"),
    strict_step<Halide::Internal::Mul>("strict_mul"), strict_step<Halide::Internal::Div>("strict_div"),
    strict_step<Halide::Internal::Min>("strict_min"), strict_step<Halide::Internal::Max>("strict_max"),
    strict_step<Halide::Internal::LT>("strict_lt"),   strict_step<Halide::Internal::LE>("strict_le"),
    strict_step<Halide::Internal::EQ>("strict_eq")};

inline bool is_strict_float_tag(const Halide::Expr &expr) {
    const auto *call = tags_strict_floats ? expr.as<Halide::Internal::Call>() : nullptr;
    return call != nullptr && call->is_intrinsic() && call->name == strict_float_tag;
}

// Null unless it is a tag around such a step. The two then count as one node, which is that step's intrinsic.
inline const StrictStep *tagged_step_in(const Halide::Expr &expr) {
    if (!is_strict_float_tag(expr) || !expr.type().is_float()) {
        return nullptr;
    }
    const auto *const step = std::ranges::find(
        strict_steps, expr.as<Halide::Internal::Call>()->args[0].node_type(), &StrictStep::node);
    return step != strict_steps.end() ? step : nullptr;
}

// An intrinsic of any version. One for strict floats that this Halide lacks is spelled in its own way.
inline Halide::Expr
in_this_halide(Halide::Type type, const std::string &name, const std::vector<Halide::Expr> &operands,
               Halide::Internal::Call::CallType kind) {
    namespace ir = Halide::Internal;
    if (!name.starts_with("strict_") || halide_has_intrinsic(name)) {
        return ir::Call::make(type, name, operands, kind);
    }
    if (name == strict_float_tag) {
        return Halide::strict_float(operands.at(0));
    }
    if (name == strict_cast) {
        return ir::Cast::make(type, operands.at(0));
    }
    const auto *const known = std::ranges::find(strict_steps, name, &StrictStep::intrinsic);
    if (known == strict_steps.end()) {
        return ir::Call::make(type, name, operands, kind);
    }
    const Halide::Expr step =
        known->make(Halide::strict_float(operands.at(0)), Halide::strict_float(operands.at(1)));
    return type.is_float() ? Halide::strict_float(step) : step;
}

// Kinds of node.

constexpr bool is_known_expression(Halide::Internal::IRNodeType kind) {
    using enum Halide::Internal::IRNodeType;
    constexpr std::array everywhere{
        IntImm, UIntImm, FloatImm, StringImm, Broadcast, Cast, Reinterpret, Variable, Add,         Sub, Mod,
        Mul,    Div,     Min,      Max,       EQ,        NE,   LT,          LE,       GT,          GE,  And,
        Or,     Not,     Select,   Load,      Ramp,      Call, Let,         Shuffle,  VectorReduce};
    return std::ranges::count(everywhere, kind) > 0;
}

// The two that stream only advise how the accesses in their body should use the cache.
template <class Kind>
constexpr bool is_known_statement(Kind kind) {
    if constexpr (requires { Kind::StreamingStore; }) {
        if (kind == Kind::StreamingStore || kind == Kind::StreamingLoads) {
            return true;
        }
    }
    constexpr std::array everywhere{
        Kind::LetStmt, Kind::AssertStmt,    Kind::ProducerConsumer, Kind::For,      Kind::Acquire,
        Kind::Store,   Kind::Provide,       Kind::Allocate,         Kind::Free,     Kind::Realize,
        Kind::Block,   Kind::Fork,          Kind::IfThenElse,       Kind::Evaluate, Kind::Prefetch,
        Kind::Atomic,  Kind::HoistedStorage};
    return std::ranges::count(everywhere, kind) > 0;
}

template <class Mutator, class Code>
Code mutated(Mutator &&mutator, const Code &code) { // NOLINT(cppcoreguidelines-missing-std-forward)
    Halide::Internal::IRMutator &base = mutator;
    return [&](auto &any) -> Code {
        if constexpr (requires { any(code); }) {
            return any(code);
        } else {
            return any.mutate(code);
        }
    }(base);
}

template <class Result, class First, class... Rest>
First first_parameter_of(Result (*)(First, Rest...));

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
using Untrimmed = decltype(boundsmith::first_parameter_of(&trim_no_ops));
} // namespace Halide::Internal

// Each of these keeps its arguments only for a Halide that has the feature. cmake/HalideFeatures.cmake finds
// them.
#define BOUNDSMITH_IF_0(...)
#define BOUNDSMITH_IF_1(...) __VA_ARGS__
#define BOUNDSMITH_IF_VALUE(value) BOUNDSMITH_IF_##value
#define BOUNDSMITH_IF(feature) BOUNDSMITH_IF_VALUE(feature)
#define BOUNDSMITH_WITH_STRICTNESS BOUNDSMITH_IF(BOUNDSMITH_OFFLOAD_TAKES_STRICTNESS)
#define BOUNDSMITH_WITH_VALUES BOUNDSMITH_IF(BOUNDSMITH_CONSTANT_BOUNDS_TAKE_VALUES)
#define BOUNDSMITH_WITH_OR_CONDITION BOUNDSMITH_IF(BOUNDSMITH_HAS_OR_CONDITION)
#define BOUNDSMITH_WITH_BOUNDS_TEST BOUNDSMITH_IF(BOUNDSMITH_HAS_BOUNDS_TEST)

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
    BOUNDSMITH_WITH_OR_CONDITION( \
    RANGE(Expr, or_condition_over_domain, (const Expr &e, InScope scope), (e, scope), "Solve.cpp") \
    ) \
    RANGE(ConstantInterval, constant_integer_bounds, (const Expr &e, Constants scope, ConstantsCache cache BOUNDSMITH_WITH_VALUES(, const FuncValueBounds *values)), (e, scope, cache BOUNDSMITH_WITH_VALUES(, values)), "ConstantBounds.cpp") \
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
    BOUNDSMITH_WITH_BOUNDS_TEST( \
    ROW(void, bounds_test, (), ()) \
    )

// These stay Halide's, and we run around them. The last column is the file of Halide's that calls one.
#define BOUNDSMITH_WRAPPED_PASSES(ROW) BOUNDSMITH_PASSES_FOR_BOTH(ROW) BOUNDSMITH_PASSES_FOR_THE_ENGINE(ROW)

// The sanitizer needs these, so they are wrapped under stock's bounds too.
#define BOUNDSMITH_PASSES_FOR_BOTH(ROW) \
    ROW(Module, lower, (Outputs outputs, Name name, const Target &target, const std::vector<Argument> &arguments, LinkageType linkage, const std::vector<Stmt> &requirements, bool traces, const std::vector<IRMutator *> &passes), (outputs, name, target, arguments, linkage, requirements, traces, passes), "Pipeline.cpp") \
    ROW(Stmt, add_image_checks, (const Stmt &s, Outputs outputs, const Target &target, Names order, Funcs funcs, Values values, bool has_device), (s, outputs, target, order, funcs, values, has_device), "Lower.cpp") \
    ROW(Stmt, storage_folding, (const Stmt &s, Funcs funcs), (s, funcs), "Lower.cpp") \
    ROW(Stmt, lower_safe_promises, (const Stmt &s), (s), "Lower.cpp") \
    ROW(Stmt, storage_flattening, (Stmt s, Outputs outputs, Funcs funcs, const Target &target), (s, outputs, funcs, target), "Lower.cpp") \
    ROW(Stmt, inject_gpu_offload, (const Stmt &s, const Target &target BOUNDSMITH_WITH_STRICTNESS(, bool is_strict)), (s, target BOUNDSMITH_WITH_STRICTNESS(, is_strict)), "Lower.cpp") \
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
    ROW(Stmt, trim_no_ops, (Untrimmed s), (s), "Lower.cpp") \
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
