#include "src/add_image_checks/deferred_checks.h"

#include "src/ir/children.h"
#include "src/ir/funcs.h"
#include "src/ir/halide_version.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

constexpr const char *marker = "boundsmith_deferred_check";

struct Deferred {
    Expr value;
    std::vector<std::string> variables;
};

thread_local std::vector<Deferred> waiting;

// Renames them, since a let of the old name may be gone or may hide another by the end.
class FreeVariables : public ir::IRMutator {
public:
    std::vector<Expr> variables;
    std::vector<std::string> new_names;

private:
    using IRMutator::visit;

    Expr visit(const ir::Let *let) override {
        const Expr value = mutate(let->value);
        const ir::ScopedBinding<> inside(bound_, let->name);
        return ir::Let::make(let->name, value, mutate(let->body));
    }

    Expr visit(const ir::Variable *variable) override {
        if (bound_.contains(variable->name)) {
            return variable;
        }
        Expr &renamed = renamed_[variable->name];
        if (!renamed.defined()) {
            variables.emplace_back(variable);
            renamed = ir::Variable::make(variable->type, new_names.emplace_back(ir::unique_name('t')));
        }
        return renamed;
    }

    ir::Scope<> bound_;
    std::map<std::string, Expr> renamed_;
};

class Expander : public ir::IRMutator {
    using IRMutator::visit;

    ir::Stmt visit(const ir::Store *write) override { return write; }

    Expr visit(const ir::Call *call) override {
        if (call->name != marker) {
            return IRMutator::visit(call);
        }
        const Deferred &check = waiting.at(static_cast<size_t>(ir::as_const_int(call->args[0]).value_or(-1)));
        Expr value = ir::simplify(ir::common_subexpression_elimination(check.value));
        for (size_t i = 0; i < check.variables.size(); i++) {
            value = ir::Let::make(check.variables[i], mutate(call->args[i + 1]), value);
        }
        return value;
    }
};

} // namespace

void begin_deferring() {
    waiting.clear();
}

Expr deferred(const Expr &value) {
    constexpr size_t largest_left = 24;
    if (is_no_larger_than(value, largest_left)) {
        return value;
    }
    const Expr plain = ir::remove_promises(ir::remove_likelies(value));
    // Any other call, such as a read of an input, has still to be lowered.
    const auto needs_lowering = [](const ir::Call &call) {
        return !call.is_intrinsic({ir::Call::abs, ir::Call::absd, ir::Call::saturating_cast,
                                   ir::Call::shift_left, ir::Call::shift_right, ir::Call::bitwise_and}) &&
               call.call_type != ir::Call::PureExtern;
    };
    if (has_call(plain, needs_lowering)) {
        return value;
    }
    FreeVariables free;
    const Expr renamed = mutated(free, plain);
    free.variables.insert(free.variables.begin(), static_cast<int>(waiting.size()));
    waiting.push_back({renamed, std::move(free.new_names)});
    return ir::Call::make(value.type(), marker, free.variables, ir::Call::PureExtern);
}

ir::Stmt with_deferred_checks(const ir::Stmt &stmt) {
    ir::Stmt whole = waiting.empty() ? stmt : mutated(Expander(), stmt);
    waiting.clear();
    return whole;
}

} // namespace boundsmith
