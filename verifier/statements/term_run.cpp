#include "verifier/statements/term_run.h"

#include "rules/operators.h"
#include "src/ir/halide_version.h"
#include "src/ir/overflow_check.h"

#include <fmt/format.h>

namespace boundsmith {

namespace ir = Halide::Internal;

std::string buffer_named_by(const Expr &handle) {
    constexpr std::string_view suffix = ".buffer";
    const auto *variable = handle.as<ir::Variable>();
    return variable != nullptr && variable->name.ends_with(suffix)
               ? variable->name.substr(0, variable->name.size() - suffix.size())
               : "";
}

std::vector<Num> scalars(std::span<const Value> values) {
    std::vector<Num> numbers;
    std::ranges::transform(values, std::back_inserter(numbers), scalar);
    return numbers;
}

TermRun::TermRun(Unknowns &unknowns, const RunOptions &options, PathId start)
    : StatementEvaluator(Latitude::any, &unknowns.graph), unknowns_(unknowns), options_(options),
      arithmetic_(unknowns, options), path_(start), first_term_(unknowns.next_term()) {}

Num TermRun::named(const std::string &name, Type type) {
    const auto pinned = options_.pinned.find(name);
    return pinned != options_.pinned.end() ? pinned->second : unknowns_.symbol(name, type);
}

void TermRun::pass(const ir::AssertStmt &check, const Value &passes) {
    PathFact premise{arithmetic_.truth(passes), passes.defined, true};
    const auto *error = check.message.as<ir::Call>();
    if (error != nullptr && error->name == "halide_error_access_out_of_bounds" &&
        string_in(error->args.front()).starts_with("Input")) {
        const Num last_held = scalar(evaluate(error->args.back()));
        premise.subject = last_held.is_known() ? no_term : last_held.term();
    } else if (region_checked_by(check)) {
        premise.subject = true_term;
    }
    premise.limits_a_size =
        error != nullptr &&
        (error->name == "halide_error_buffer_allocation_too_large" ||
         error->name == "halide_error_buffer_extents_too_large");
    assume(premise);
}

Value TermRun::symbol(const ir::Variable &variable) {
    return {{named(variable.name, from_halide(variable.type))}};
}

Num TermRun::loaded(const std::string &name, int element, Halide::Type type, std::vector<Num> site,
                    bool is_input) {
    const Type ours = from_halide(type);
    const std::string version =
        is_input ? std::to_string(site.size()) : fmt::format("{} {} {}", element, first_term_, stores_);
    return unknowns_.named(
        fmt::format(" {} {} {}", name, ours.name(), version),
        {is_input ? Unknown::Kind::input : Unknown::Kind::load, name, ours, std::move(site)});
}

Value TermRun::operated(const Expr &expr) {
    if (const std::optional<Num> literal = literal_value(expr)) {
        // Among finite values, an infinity does what the type's limit does.
        const Range finite = limits(from_halide(expr.type()));
        const bool is_nan = literal->is_real() && std::isnan(literal->real());
        return is_nan ? opaque(expr, {}) : Value{{clamp(*literal, finite.lo, finite.hi)}};
    }
    std::vector<Value> operands = values_of(children_of(expr));
    if (const std::optional<Operation> operation = as_operation(expr)) {
        return arithmetic_.apply(expr, *operation, operands);
    }
    // It is a mux.
    const Type index_type = from_halide(children_of(expr).front().type());
    Value result = operands.back();
    for (size_t i = operands.size() - 1; i-- > 1;) {
        const Cond is_this = scalar(operands[0]) == ops::mux_position(index_type, i - 1);
        result = arithmetic_.chosen({{as_number(is_this)}, operands[0].defined}, operands[i], result);
    }
    return result;
}

Value TermRun::branch(const ir::Call &call) {
    const Value test = evaluate(call.args[0]);
    const Cond taken = arithmetic_.truth(test);
    Value if_true;
    Value if_false;
    under({taken, test.defined}, [&] { if_true = evaluate(call.args[1]); });
    under({!taken, test.defined}, [&] {
        if_false = call.args.size() > 2 ? evaluate(call.args[2]) : gap(call.type);
    });
    return arithmetic_.chosen(test, if_true, if_false);
}

// What an extern stage's bounds query leaves in one dimension of a buffer. It may enlarge its output, and
// never shrinks it. An input starts with no extent, and may get any region.
Limits TermRun::answered_dimension(const std::vector<Value> &buffer_and_dimension) {
    has_extern_stage_ = true;
    const auto bound = [&](const char *name) {
        return unknowns_.named(
            name, {Unknown::Kind::pure_call, "", types::int32, scalars(buffer_and_dimension)});
    };
    const Limits any{bound(" min"), bound(" max")};
    const std::vector<Value> &shape = shapes_[scalar(buffer_and_dimension.at(0)).term()];
    for (size_t i = 0; i + 1 < shape.size(); i += 4) {
        const Num &first = scalar(shape[i]);
        const Num &extent = scalar(shape[i + 1]);
        if ((scalar(buffer_and_dimension.at(1)) == Num(i / 4)).is_true() && !(extent == 0).is_true()) {
            const Limits asked{first, first + extent - 1};
            return options_.externs_can_enlarge
                       ? Limits{min(any.lo, asked.lo), max(any.hi, asked.hi)}
                       : asked;
        }
    }
    return any;
}

Value TermRun::opaque(const Expr &expr, const std::vector<Value> &operands) {
    Unknown about{Unknown::Kind::opaque, "", from_halide(expr.type()), scalars(operands)};
    const auto *call = expr.as<ir::Call>();
    if (call == nullptr) {
        return {{expr.type().is_handle() ? Num(0) : unknowns_.fresh(about)}};
    }
    if (call->name == ir::Call::buffer_is_bounds_query) {
        return {{named(buffer_named_by(call->args[0]) + ".is_queried", types::boolean)}};
    }
    if (call->name == ir::Call::buffer_get_min || call->name == ir::Call::buffer_get_max ||
        call->name == ir::Call::buffer_get_extent) {
        const Limits answer = answered_dimension(operands);
        return {{call->name == ir::Call::buffer_get_min ? answer.lo
                 : call->name == ir::Call::buffer_get_max
                     ? answer.hi
                     : answer.hi - answer.lo + 1}};
    }
    // Halide 19's Python bindings write conditions with these.
    if (expr.type().is_bool() &&
        ir::Call::as_intrinsic(expr, {ir::Call::bitwise_and, ir::Call::bitwise_or, ir::Call::bitwise_xor}) !=
            nullptr) {
        const Num &a = about.site.at(0);
        const Num &b = about.site.at(1);
        return {{call->is_intrinsic(ir::Call::bitwise_and) ? min(a, b)
                 : call->is_intrinsic(ir::Call::bitwise_or)
                     ? max(a, b)
                     : max(a, b) - min(a, b)}};
    }
    if (call->is_pure() && !expr.type().is_handle()) {
        about.kind = Unknown::Kind::pure_call;
        return {{unknowns_.named(" " + call->name + " " + about.type.name(), about)}};
    }
    const Num result = unknowns_.fresh(about);
    if (call->is_intrinsic(ir::Call::make_struct)) {
        shapes_[result.term()] = operands;
    } else if (call->name == ir::Call::buffer_init) {
        constexpr size_t shape = 8;
        shapes_[result.term()] = shapes_[scalar(operands.at(shape)).term()];
    }
    return {{result}};
}

void TermRun::run_loop(const ir::For &loop) {
    const Value min = evaluate(loop.min);
    const Value limit = evaluate(far_limit_of(loop));
    const Range range{scalar(min), loops_hold_their_last ? scalar(limit) : scalar(min) + scalar(limit) - 1};
    const TermId first_own = unknowns_.next_term();
    const auto pinned = options_.pinned.find(loop.name);
    const Num at =
        pinned != options_.pinned.end()
            ? pinned->second
            : unknowns_.fresh({Unknown::Kind::loop, loop.name, types::int32, {}, range});
    const bool is_ordered = loop.for_type == ir::ForType::Serial || loop.for_type == ir::ForType::Unrolled;
    open_loops_.push_back(loops_.size());
    loops_.push_back({loop.name, at, range.lo, range.hi, is_ordered, first_own, path_});
    const ir::ScopedBinding<Value> bound(scope(), loop.name, {{at}});
    note_a_store();
    under({range.contains(at), min.defined && limit.defined}, [&] { run(loop.body); });
    note_a_store();
    open_loops_.pop_back();
}

void TermRun::run_branches(const ir::IfThenElse &test) {
    const Value condition = evaluate(test.condition);
    const Cond taken = arithmetic_.truth(condition);
    under({taken, condition.defined}, [&] { run(test.then_case); });
    under({!taken, condition.defined}, [&] { run(test.else_case); });
}

} // namespace boundsmith
