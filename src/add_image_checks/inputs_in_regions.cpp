#include "src/add_image_checks/inputs_in_regions.h"

#include "src/bounds/expr_bounds.h"
#include "src/ir/buffers.h"
#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using ir::Stmt;

Expr buffer_of(const ir::Call &read) {
    return ir::Variable::make(
        Halide::type_of<halide_buffer_t *>(), read.name + ".buffer", read.image, read.param, {});
}

Expr is_empty(const Expr &buffer) {
    return ir::Call::make(Halide::Bool(), ir::Call::buffer_is_bounds_query, {buffer}, ir::Call::Extern);
}

bool reads_an_input(const Expr &expr) {
    return has_call(expr, [](const ir::Call &call) { return call.call_type == ir::Call::Image; });
}

// Makes each read a variable that may have any value.
class AnyContents : public ir::IRMutator {
public:
    IntervalScope scope;
    Expr is_needed = ir::const_false();

private:
    using IRMutator::visit;

    Expr visit(const ir::Call *call) override {
        if (call->call_type != ir::Call::Image) {
            return IRMutator::visit(call);
        }
        IRMutator::visit(call);
        is_needed = is_needed || is_empty(buffer_of(*call));
        const std::string name = ir::unique_name('t');
        scope.push(name, HalideInterval::everything());
        return ir::Variable::make(call->type, name);
    }
};

class Guards : public ir::IRMutator {
public:
    using IRMutator::mutate;

    std::map<std::string, Expr> buffers;

    Expr mutate(const Expr &expr) override { return reads_an_input(expr) ? IRMutator::mutate(expr) : expr; }

private:
    using IRMutator::visit;

    Stmt visit(const ir::ProducerConsumer *stage) override { return stage; }

    // A bounds query returns before this.
    Stmt visit(const ir::IfThenElse *test) override {
        const ir::ScopedValue<bool> past(is_past_the_query_, true);
        return IRMutator::visit(test);
    }

    Expr visit(const ir::Call *call) override {
        Expr read = IRMutator::visit(call);
        if (call->call_type != ir::Call::Image) {
            return read;
        }
        const Expr &buffer = buffers.emplace(call->name, buffer_of(*call)).first->second;
        // A region is worked out before its input is checked, and though the program may never make the read.
        const Expr is_held = is_inside(read.as<ir::Call>()->args, box_of_input(*call));
        return ir::Call::make(
            call->type, ir::Call::if_then_else,
            {is_past_the_query_ ? is_held : !is_empty(buffer) && is_held, read, ir::make_zero(call->type)},
            ir::Call::PureIntrinsic);
    }

    // add_image_checks names what it requires of a buffer `in.extent.0.required`, and then
    // `in.min.0.required`.
    Stmt visit(const ir::LetStmt *extent) override {
        const auto *min = extent->body.as<ir::LetStmt>();
        const bool is_required =
            min != nullptr && extent->name.ends_with(".required") && min->name.ends_with(".required") &&
            extent->name.find(".extent.") != std::string::npos &&
            min->name.find(".min.") != std::string::npos;
        if (!is_required || !(reads_an_input(extent->value) || reads_an_input(min->value))) {
            return IRMutator::visit(extent);
        }
        AnyContents any;
        const Expr first = mutated(any, min->value);
        const Expr last = mutated(any, ir::simplify(min->value + extent->value - 1));
        const HalideInterval widest(
            boundsmith::bounds_of_expr_in_scope(first, any.scope).min,
            boundsmith::bounds_of_expr_in_scope(last, any.scope).max);
        const auto either = [&](const Expr &for_any_contents, const Expr &exact) {
            return for_any_contents.defined()
                       ? ir::Select::make(any.is_needed, for_any_contents, mutate(exact))
                       : mutate(exact);
        };
        const bool is_bounded = widest.is_bounded();
        const Stmt body = ir::LetStmt::make(
            min->name, either(is_bounded ? widest.min : Expr(), min->value), mutate(min->body));
        return ir::LetStmt::make(
            extent->name, either(is_bounded ? widest.max + 1 - widest.min : Expr(), extent->value), body);
    }

    bool is_past_the_query_ = false;
};

} // namespace

Stmt guard_inputs_in_regions(const Stmt &stmt, bool has_device) {
    Guards guards;
    Stmt result = mutated(guards, stmt);
    if (!has_device) {
        return result;
    }
    for (const auto &[name, buffer] : guards.buffers) {
        const std::string status_name = name + ".copied_to_host";
        const Expr status = ir::Variable::make(Halide::Int(32), status_name);
        const Expr copy = ir::Call::make(Halide::Int(32), "halide_copy_to_host", {buffer}, ir::Call::Extern);
        result = ir::Block::make(
            ir::LetStmt::make(status_name, copy, ir::AssertStmt::make(status == 0, status)), result);
    }
    return result;
}

} // namespace boundsmith
