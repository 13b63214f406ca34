#include "src/sanitizer/ir_forms.h"

#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"

#include <unordered_set>

namespace boundsmith::sanitizer {
namespace {

constexpr const char *notes_call = "sanitizer_notes";

class Unmarker : public ir::IRMutator {
    using IRMutator::visit;

    Expr visit(const ir::Call *call) override {
        if (call->is_intrinsic(ir::Call::promise_clamped)) {
            return mutate(call->args[0]);
        }
        return notes_on(call) != nullptr ? mutate(call->args[1]) : IRMutator::visit(call);
    }
};

class Names : public ir::IRVisitor {
public:
    std::unordered_set<std::string> found;

private:
    using IRVisitor::visit;

    void visit(const ir::Variable *variable) override { found.insert(variable->name); }
};

} // namespace

Expr int_named(const std::string &name) {
    return ir::Variable::make(Halide::Int(32), name);
}

Expr cell(Halide::Type type, const std::string &name, const Expr &index) {
    return make_load(type, name, index, ir::const_true());
}

Stmt set_cell(const std::string &name, const Expr &index, const Expr &value) {
    return make_store(name, value, index, ir::const_true());
}

Stmt on_the_stack(const std::string &name, Halide::Type type, int size, const Stmt &body) {
    return ir::Allocate::make(name, type, Halide::MemoryType::Stack, {size}, ir::const_true(), body);
}

Stmt serial_loop(const std::string &name, const Expr &min, const Expr &extent, const Stmt &body) {
    return make_loop(
        name, min, extent, ir::ForType::Serial, Halide::Partition::Never, Halide::DeviceAPI::None, body);
}

Stmt on_the_host(const ir::For &loop, ir::ForType kind, const Stmt &body) {
    return make_loop(loop.name, unmarked(loop.min), unmarked(extent_of(loop)), kind, loop.partition_policy,
                     Halide::DeviceAPI::None, body);
}

bool is_on_a_device(const ir::For &loop) {
    return loop.device_api != Halide::DeviceAPI::None && loop.device_api != Halide::DeviceAPI::Host;
}

// With no third argument, the simplifier crashes on a load that is sure to stray.
Expr only_if(const Expr &condition, const Expr &value) {
    return condition.defined()
               ? ir::Call::make(value.type(), ir::Call::if_then_else,
                                {condition, value, ir::make_zero(value.type())}, ir::Call::PureIntrinsic)
               : value;
}

Expr is_out_of_range(const Expr &value, const ir::Interval &range) {
    const auto from_the_start = [&](const Expr &end) {
        return ir::Sub::make(
            ir::Cast::make(Halide::UInt(32), end), ir::Cast::make(Halide::UInt(32), range.min));
    };
    return range.max < range.min || ir::GT::make(from_the_start(value), from_the_start(range.max));
}

std::optional<Expr> as_two_comparisons(const Expr &condition) {
    const auto wild = [] { return ir::Cast::make(Halide::UInt(32), int_named("*")); };
    std::vector<Expr> parts;
    if (!ir::expr_match(
            ir::GT::make(ir::Sub::make(wild(), wild()), ir::Sub::make(wild(), wild())), condition, parts) ||
        !parts[1].same_as(parts[3])) {
        return std::nullopt;
    }
    return parts[0] < parts[1] || parts[2] < parts[0];
}

Expr opaque(const Expr &value, ir::Call::CallType purity) {
    return ir::Call::make(value.type(), ir::Call::return_second, {0, value}, purity);
}

Expr with_notes(const Expr &value, const std::vector<Expr> &notes) {
    const Expr carrier = ir::Call::make(Halide::Int(32), notes_call, notes, ir::Call::PureExtern);
    return ir::Call::make(value.type(), ir::Call::return_second, {carrier, value}, ir::Call::PureIntrinsic);
}

const std::vector<Expr> *notes_on(const Expr &expr) {
    const ir::Call *pair = ir::Call::as_intrinsic(expr, {ir::Call::return_second});
    const auto *carrier = pair == nullptr ? nullptr : pair->args[0].as<ir::Call>();
    return carrier != nullptr && carrier->name == notes_call ? &carrier->args : nullptr;
}

bool is_read(const ir::Call &call) {
    return call.call_type == ir::Call::Halide || call.call_type == ir::Call::Image;
}

bool is_promise(const ir::Call &call) {
    return call.is_intrinsic({ir::Call::promise_clamped, ir::Call::unsafe_promise_clamped});
}

bool has_an_effect(const ir::Call &call) {
    if (call.is_intrinsic(ir::Call::return_second) && has_call(call.args[0], has_an_effect)) {
        return true;
    }
    if (call.is_intrinsic({ir::Call::size_of_halide_buffer_t, ir::Call::undef})) {
        return false;
    }
    return call.is_intrinsic(ir::Call::require) || (!call.is_pure() && !is_read(call) && !is_promise(call));
}

Expr unmarked(const Expr &expr) {
    return mutated(Unmarker(), expr);
}

Stmt unmarked(const Stmt &stmt) {
    return mutated(Unmarker(), stmt);
}

Expr Steps::let(const std::string &name, const Expr &value) {
    steps_.push_back({name, value, {}});
    return ir::Variable::make(value.type(), name);
}

Stmt Steps::then(Stmt last) const {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        last = step->stmt.defined() ? ir::Block::make(step->stmt, last)
               : step->name.empty()
                   ? ir::IfThenElse::make(step->value, last)
                   : ir::LetStmt::make(step->name, step->value, last);
    }
    return last;
}

Stmt Steps::then_store(const Stmt &store) const {
    const auto *write = store.as<ir::Provide>();
    Names needed;
    ir::Provide::make(write->name, {0}, write->args, write->predicate).accept(&needed);
    Expr value = write->values[0];
    Steps kept;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        if (step->name.empty() || needed.found.contains(step->name) || has_call(step->value, has_an_effect)) {
            step->stmt.defined() ? step->stmt.accept(&needed) : step->value.accept(&needed);
            kept.steps_.push_back(*step);
        } else {
            value = ir::Let::make(step->name, step->value, value);
        }
    }
    std::ranges::reverse(kept.steps_);
    return kept.then(ir::Provide::make(write->name, {value}, write->args, write->predicate));
}

} // namespace boundsmith::sanitizer
