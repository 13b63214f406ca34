// What the fuzzer tries, as plain data. docs/fuzzing.md describes the file form.
#pragma once

#include "verifier/eval/claim.h"
#include "verifier/eval/subexpressions.h"

#include <variant>

namespace boundsmith::fuzz {

// An expression, intervals for its variables, and one choice of values inside them.
struct ExpressionCase {
    // Variables of symbolic bounds are listed too, with no bounds of their own.
    Problem problem;
    Model values;
    // The variables that have an interval. The others are invariant.
    std::vector<std::string> scoped;
    bool constant_mode = false;

    bool is_scoped(const std::string &name) const;
    void push_onto(Halide::Internal::Scope<Halide::Internal::Interval> &scope) const;
};

// The harness and the reference know no float of 16 bits.
inline bool is_for_pipelines(Type type) {
    return type.is_integer() || type == types::float32 || type == types::float64;
}

struct Span {
    int min = 0;
    int extent = 1;
};
using Region = std::vector<Span>;

struct InputSpec {
    std::string name;
    Type type;
    size_t dimensions = 1;
    // Empty if the input is given just what a bounds query asks for.
    Region region;
    // Empty, or one of `boundaries`.
    std::string boundary;
    // Whether its floats include infinities, NaN and huge ones.
    bool special_floats = false;
};

inline constexpr std::array boundaries{
    "repeat_edge", "repeat_image", "mirror_image", "mirror_interior", "constant_exterior"};

struct ParamSpec {
    std::string name;
    Type type;
    std::optional<Range> range;
};

struct Update {
    struct Loop {
        Expr min;
        Expr extent;
    };
    std::vector<Expr> site;
    std::vector<Expr> values;
    // Of rx and ry.
    std::vector<Loop> domain;
    Expr where;

    // Halide knows of a domain only if the site or a value has one of its variables.
    bool names_its_domain() const;
    // Whether it only adds to the point of `func` that it writes, or takes a max there. Then its steps may be
    // taken in any order.
    bool accumulates(const std::string &func) const;
};

// A stage in C that blends two int32 values of its source, at these offsets in x.
struct Extern {
    std::string source;
    int first = 0;
    int last = 0;
};

struct FuncSpec {
    std::string name;
    size_t dimensions = 1;
    // An extern stage has its meaning here.
    std::vector<Expr> values;
    std::vector<Update> updates;
    std::optional<Extern> external;
};

struct Directive {
    // "f1", or "f1:0" for its first update.
    std::string stage;
    std::string name;
    std::vector<std::string> words;
};

struct Run {
    Region region;
    Model params;
    // Of the inputs' contents, the poison, and the side that the guard pages are on.
    uint32_t seed = 0;
    // Whether the inputs are newer on the device than on the host.
    bool stale = false;
    // Unless it is empty, the Params of a call that comes first, and fills the cache of memoized Funcs.
    Model before;
};

struct PipelineCase {
    std::vector<InputSpec> inputs;
    std::vector<ParamSpec> params;
    // Each reads only those before it. The last is the output.
    std::vector<FuncSpec> funcs;
    std::vector<Directive> schedule;
    std::vector<Run> runs;
    bool strict_float = false;
    bool is_sanitized = false;

    const FuncSpec *func(const std::string &name) const;
    const InputSpec *input(const std::string &name) const;
    bool is_inlined(const FuncSpec &func) const;
};

using Case = std::variant<ExpressionCase, PipelineCase>;

inline constexpr std::array pure_names{"x", "y", "z"};
inline constexpr std::array domain_names{"rx", "ry"};
// A run that needs a Func further from the origin is not judged, since its arithmetic might overflow.
// The same distance is allowed around a Param that is near a limit of int32.
inline constexpr int farthest_site = 2048;
bool is_near_a_limit(Type type, const Num &value);

Expr index_variable(const std::string &name);
std::vector<Expr> pure_site(size_t dimensions);

// A read names an input, a Func, or with "f1_2" element 2 of a Func's tuple.
struct Element {
    std::string owner;
    size_t index = 0;

    static Element named(const std::string &name);
    std::string name() const;
};
Expr read_of(const std::string &name, Type type, const std::vector<Expr> &site);
const Halide::Internal::Call *as_read(const Expr &expr);
FuncSpec extern_func(const std::string &name, size_t dimensions, const Extern &external);

// `expr` with the definition of a pure Func in place of each read of it.
Expr with_inlined(const Expr &expr, const FuncSpec &func);

template <class Spec, class Visit>
void for_each_expr_of(Spec &update, Visit visit) {
    std::for_each(update.site.begin(), update.site.end(), visit);
    std::for_each(update.values.begin(), update.values.end(), visit);
    for (auto &loop : update.domain) {
        visit(loop.min);
        visit(loop.extent);
    }
    if (update.where.defined()) {
        visit(update.where);
    }
}

template <class Spec, class Visit>
void for_each_expr(Spec &func, Visit visit) {
    std::for_each(func.values.begin(), func.values.end(), visit);
    for (auto &update : func.updates) {
        for_each_expr_of(update, visit);
    }
}

// The inputs, Funcs and variables that it mentions.
void add_names(const Expr &expr, std::set<std::string> &names);
std::set<std::string> names_in(const FuncSpec &func);

bool has_intrinsic(const FuncSpec &func, Halide::Internal::Call::IntrinsicOp intrinsic);

// The Funcs whose values reach an index or the condition of an update, and those of them that are not
// inlined.
std::set<std::string> index_funcs(const PipelineCase &pipeline);
std::set<std::string> stored_index_funcs(const PipelineCase &pipeline);

// Roughly in nodes, with each Func counting for much.
size_t size_of(const Case &any);

} // namespace boundsmith::fuzz
