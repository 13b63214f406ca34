// The library that `check` and `bisect` put between Halide and both engines. It has each query answered by
// the engine that its orders name, and records it.
#include "src/bounds/allocation_names.h"
#include "src/func_value_bounds/steering_funcs.h"
#include "src/interpose/arguments.h"
#include "src/ir/halide_version.h"
#include "src/ir/text.h"
#include "verifier/recorder/caller.h"
#include "verifier/recorder/comparison.h"
#include "verifier/recorder/query_text.h"
#include "verifier/recorder/recording.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Box;
using ir::FuncValueBounds;
using Depth = Orders::Depth;
using Role = Obligation::Variable::Role;
using Scope = Comparison::Scope;
using Boxes = Comparison::Boxes;

template <class Argument>
void describe(QueryText &text, const Argument &argument) {
    if constexpr (std::same_as<Argument, ir::Direction> || std::same_as<Argument, bool>) {
        text.add(std::to_string(static_cast<int>(argument)));
    } else if constexpr (!std::same_as<Argument, Scope> && !std::same_as<Argument, FuncValueBounds> &&
                         !std::same_as<Argument, std::vector<std::string>>) {
        text.add(argument);
    }
}

ir::Stmt as_stmt(const Expr &expr) {
    return ir::Evaluate::make(expr.defined() ? expr : 0);
}
ir::Stmt as_stmt(const ir::Stmt &stmt) {
    return stmt.defined() ? stmt : as_stmt(Expr());
}

template <class First, class... Rest>
std::string text_of(const First &first, const Rest &...rest) {
    QueryText text;
    describe(text, first);
    (describe(text, rest), ...);
    if constexpr (std::same_as<First, Expr> || std::same_as<First, ir::Stmt>) {
        const auto *scope = argument_of_type<Scope>(rest...);
        for (const Enclosure &entry :
             scope != nullptr ? Comparison::given(*scope, as_stmt(first)) : std::vector<Enclosure>()) {
            text.add(entry.name);
            text.add(entry.lo);
            text.add(entry.hi);
        }
    }
    return std::move(text).whole(argument_of_type<FuncValueBounds>(first, rest...));
}

Belief belief_of(bool stock, const FuncValueBounds &table) {
    return [stock, &table](const Expr &read) {
        return ask<&ir::bounds_of_expr_in_scope>(stock, read, Scope::empty_scope(), table, false);
    };
}

// One of these fits each query: its two answers, and then its arguments.
struct Judge {
    Comparison &compare;
    const std::string &kind;
    const std::string &func;

    AccessKinds kinds() const { return {!kind.ends_with("provided"), !kind.ends_with("required")}; }

    template <class... Unused>
    void operator()(const HalideInterval &claimed, const HalideInterval &other, const Expr &expr,
                    const Scope &scope, const Unused &.../*rest*/) const {
        compare.interval("its value", func, expr, Comparison::given(scope, as_stmt(expr)), claimed, other);
    }
    void operator()(const Expr &claimed, const Expr &other, const Expr &expr, ir::Direction way,
                    const Scope &scope) const {
        const auto one_sided = [&](const Expr &bound) {
            HalideInterval bounds;
            Expr &side = way == ir::Direction::Lower ? bounds.min : bounds.max;
            side = bound.defined() ? bound : side;
            return bounds;
        };
        (*this)(one_sided(claimed), one_sided(other), expr, scope);
    }
    void operator()(const Expr &claimed, const Expr &other, const HalideInterval &bounds) const {
        const auto wide = [](const Expr &value) { return Halide::cast<int64_t>(value); };
        compare.interval(
            "its span", func, wide(bounds.max) - wide(bounds.min), {},
            {HalideInterval::neg_inf(), wide(claimed)}, {HalideInterval::neg_inf(), wide(other)});
    }
    template <class Code>
    void operator()(const Boxes &claimed, const Boxes &other, const Code &code, const Scope &scope,
                    const FuncValueBounds & /*table*/) const {
        compare.boxes(as_stmt(code), scope, kinds(), "", claimed, other);
    }
    template <class Code>
    void operator()(const Box &claimed, const Box &other, const Code &code, const std::string &name,
                    const Scope &scope, const FuncValueBounds & /*table*/) const {
        compare.boxes(as_stmt(code), scope, kinds(), name, {{name, claimed}}, {{name, other}});
    }
    void operator()(const Box &claimed, const Box &other, const Box &a, const Box &b) const {
        kind == "box_union" ? compare.hull(a, b, claimed, other) : compare.intersection(a, b, claimed, other);
    }
    void operator()(bool claimed, bool other, const Box & /*a*/, const Box & /*b*/) const {
        compare.decision(kind == "boxes_overlap", claimed, other);
    }
    void operator()(const FuncValueBounds &claimed, const FuncValueBounds &other,
                    const std::vector<std::string> &order,
                    const std::map<std::string, ir::Function> &funcs) const {
        for (const std::string &name : order) {
            const ir::Function &function = funcs.at(name);
            std::vector<Enclosure> arguments;
            for (const std::string &argument : function.args()) {
                arguments.push_back({Role::ranged, argument, {}, {}, true});
            }
            for (int i = 0; function.has_pure_definition() && i < function.outputs(); i++) {
                compare.interval(name + ", its value", name, function.values()[static_cast<size_t>(i)],
                                 arguments, claimed.at({name, i}), other.at({name, i}));
            }
        }
    }
};

// Each engine gets its own value bounds.
template <auto own, class Result, class... Arguments>
void judge(Record &record, bool stock, const Result &answer, const Arguments &...arguments) try {
    const auto *table = argument_of_type<FuncValueBounds>(arguments...);
    const bool has_twin = table != nullptr && !table->empty() && unit.is_stock == stock;
    const auto for_other = [&]<class Argument>(const Argument &argument) {
        if constexpr (std::same_as<Argument, FuncValueBounds>) {
            return has_twin ? &unit.twin : &argument;
        } else {
            return &argument;
        }
    };
    const Result second = ask<own>(!stock, *for_other(arguments)...);
    const bool claims = orders().judges_stock == stock;
    static const FuncValueBounds none;
    // Once its clamp pass has run, the engine believes nothing of a read in a statement.
    const bool believes =
        table != nullptr && (orders().judges_stock || argument_of_type<ir::Stmt>(arguments...) == nullptr);
    const FuncValueBounds *believed = !believes ? &none : claims ? table : for_other(*table);
    if constexpr (std::same_as<Result, FuncValueBounds>) {
        unit.twin = second;
        believed = claims ? &answer : &second;
    }
    const bool is_check = orders().depth == Depth::check;
    Comparison compare(record, belief_of(orders().judges_stock, *believed), is_check && orders().judges_stock,
                       is_check && !orders().judges_stock);
    const ir::ScopedValue<std::optional<bool>> answering(stock_is_answering, false);
    Judge{compare, record.kind,
          record.func}(claims ? answer : second, claims ? second : answer, arguments...);
    if constexpr (std::same_as<Result, FuncValueBounds>) {
        const std::set<std::string> steering =
            funcs_behind_accesses(*argument_of_type<FuncsByName>(arguments...));
        for (ClaimedInterval &interval : record.intervals) {
            interval.can_harm = steering.contains(interval.func);
        }
    }
} catch (const Halide::Error &error) {
    record.obstacle = "comparing the two engines' answers failed: " + gist_of(error);
}

template <auto own>
struct Recorded {
    const char *kind;

    template <class... Arguments>
    auto operator()(const Arguments &...arguments) const {
        if (stock_is_answering) {
            return ask<own>(*stock_is_answering, arguments...);
        }
        if (orders().depth == Depth::lowerings) {
            return ask<own>(orders().stock, arguments...);
        }
        constexpr bool starts_unit = std::same_as<decltype(ask<own>(true, arguments...)), FuncValueBounds>;
        const std::string text = text_of(arguments...);
        Record record{.kind = kind, .pass = starts_unit ? kind : calling_pass()};
        const auto *expr = argument_of_type<Expr>(arguments...);
        const bool is_unread =
            record.kind == "find_constant_bounds" && expr != nullptr && AllocationNames::is_unused(*expr);
        record.id = hash_of(record.kind + record.pass + (is_unread ? " unread " : "") + text);
        const auto *name = argument_of_type<std::string>(arguments...);
        const Culprit asker = stage_in(text);
        record.func = name != nullptr ? *name : asker.func;
        const auto *table = argument_of_type<FuncValueBounds>(arguments...);
        record.unit = starts_unit ? record.id : table != nullptr && !table->empty() ? unit.id : 0;
        const bool follows_unit = !starts_unit && record.unit != 0 && !unit.is_stock;
        const bool stock = !follows_unit && is_for_stock(record.id);
        if constexpr (starts_unit) {
            unit = {record.id,
                    stock,
                    {},
                    orders().depth == Depth::list
                        ? Places()
                        : Places::of(*argument_of_type<FuncsByName>(arguments...))};
        }
        const bool is_new = is_first_sight(record.id);
        const bool is_judged = is_explained(record) && (is_new || starts_unit);
        // Before it is answered, since that may be where the program ends.
        if (is_new && orders().depth == Depth::list && !follows_unit) {
            keep(record);
        }
        auto answer = ask<own>(stock, arguments...);
        if (is_judged) {
            judge<own>(record, stock, answer, arguments...);
            for (ClaimedInterval &interval : record.intervals) {
                interval.can_harm = interval.can_harm && !is_unread;
                interval.place = unit.places.find(
                    starts_unit ? Culprit{interval.func}
                                : Culprit{asker.func, asker.stage, {}, interval.func});
            }
            keep(record);
        }
        return answer;
    }
};

} // namespace
} // namespace boundsmith

namespace Halide::Internal {

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)
#define RECORDED(Result, name, parameters, arguments)                                                        \
    Result name parameters {                                                                                 \
        return boundsmith::Recorded<BOUNDSMITH_OWN(Result, name, parameters)>{#name} arguments;              \
    }
BOUNDSMITH_QUERIES(RECORDED)

void merge_boxes(Box &a, const Box &b) {
    if (boundsmith::stock_is_answering) {
        boundsmith::ask<&merge_boxes>(*boundsmith::stock_is_answering, a, b);
    } else {
        a = box_union(a, b);
    }
}

Stmt clamp_unsafe_accesses(const Stmt &s, Funcs funcs, FuncValueBounds &values) {
    using boundsmith::unit;
    boundsmith::Record record{.id = unit.id + 1, .unit = unit.id, .kind = "clamp_unsafe_accesses"};
    if (boundsmith::orders().depth == boundsmith::Depth::explain && boundsmith::is_explained(record)) {
        record.index_funcs = boundsmith::index_funcs_in(s, values);
        boundsmith::keep(record);
    }
    return boundsmith::ask<&clamp_unsafe_accesses>(unit.is_stock, s, funcs, values);
}

Stmt bound_small_allocations(const Stmt &s) {
    static const auto own = reinterpret_cast<decltype(&bound_small_allocations)>(
        boundsmith_namesake(reinterpret_cast<void *>(&bound_small_allocations), true));
    const boundsmith::AllocationNames names(s);
    return own(s);
}

Module lower(const std::vector<Function> &outputs, Name name, const Target &target,
             const std::vector<Argument> &arguments, LinkageType linkage,
             const std::vector<Stmt> &requirements, bool traces, const std::vector<IRMutator *> &passes) {
    static const auto own =
        reinterpret_cast<decltype(&lower)>(boundsmith_namesake(reinterpret_cast<void *>(&lower), true));
    if (boundsmith::orders().depth != boundsmith::Depth::lowerings) {
        return own(outputs, name, target, arguments, linkage, requirements, traces, passes);
    }
    boundsmith::LoweringRecorder recorder(boundsmith_watch);
    Module module = own(outputs, name, target, arguments, linkage, requirements, traces, passes);
    boundsmith::keep(recorder.take(outputs.front().name(), module), name, outputs, requirements);
    return module;
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,performance-unnecessary-value-param)

} // namespace Halide::Internal

bool boundsmith_lower_apart(const std::function<Halide::Module()> &lower) {
    const bool keeps_lowerings = boundsmith::orders().depth == boundsmith::Depth::lowerings;
    if (keeps_lowerings) {
        lower();
    }
    return keeps_lowerings;
}

bool boundsmith_repairs_pass(const char *name) {
    using namespace boundsmith;
    // These finish what the engine's clamp pass begins.
    constexpr std::array<std::string_view, 3> in_unit{
        "add_image_checks", "storage_folding", "lower_parallel_tasks"};
    if (orders().depth == Depth::lowerings || orders().depth == Depth::check) {
        return !orders().stock;
    }
    if (!unit.is_stock && std::ranges::count(in_unit, name) > 0) {
        return true;
    }
    const Record record{.id = hash_of(name), .kind = pass_kind, .pass = name};
    if (is_first_sight(record.id) && (orders().depth == Depth::list || is_explained(record))) {
        keep(record);
    }
    return !is_for_stock(record.id);
}
