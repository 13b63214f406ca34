#include "src/func_value_bounds/inlined_definition.h"

#include "src/bounds/compound_nodes.h"
#include "src/bounds/value_table.h"
#include "src/ir/operation.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

class Inliner {
public:
    explicit Inliner(size_t most_nodes) : most_nodes_(most_nodes), steps_left_(16 * most_nodes) {}

    Expr value_at(const ir::Function &func, size_t element, const std::vector<Expr> &site) {
        if (!func.is_pure() || !func.definition().specializations().empty() || func.schedule().memoized()) {
            return {};
        }
        std::map<std::string, Expr> arguments;
        for (size_t i = 0; i < site.size(); i++) {
            arguments.emplace(func.args()[i], site[i]);
        }
        return inlined(func.values().at(element), arguments);
    }

private:
    Expr inlined(const Expr &expr, const std::map<std::string, Expr> &names) {
        if (steps_left_ == 0) {
            return {};
        }
        steps_left_--;
        if (const auto *variable = expr.as<ir::Variable>()) {
            const auto found = variable->param.defined() ? names.end() : names.find(variable->name);
            return found == names.end() ? expr : found->second;
        }
        if (const auto *let = expr.as<ir::Let>()) {
            std::map<std::string, Expr> inside = names;
            return (inside[let->name] = inlined(let->value, names)).defined()
                       ? inlined(let->body, inside)
                       : Expr();
        }
        std::vector<Expr> operands = children_of(expr);
        for (Expr &operand : operands) {
            operand = inlined(operand, names);
            if (!operand.defined()) {
                return {};
            }
        }
        const auto *call = expr.as<ir::Call>();
        if (call != nullptr && call->call_type == ir::Call::Halide) {
            return call->func.defined()
                       ? value_at(ir::Function(call->func), static_cast<size_t>(call->value_index), operands)
                       : Expr();
        }
        const Expr whole = operands.empty() ? expr : with_children(expr, operands, 1);
        return may_be_copied(expr) && is_no_larger_than(whole, most_nodes_) ? whole : Expr();
    }

    size_t most_nodes_;
    size_t steps_left_;
};

} // namespace

Expr inlined_definition(const ir::Function &func, size_t element, size_t most_nodes) {
    std::vector<Expr> site;
    site.reserve(func.args().size());
    for (size_t i = 0; i < func.args().size(); i++) {
        site.push_back(ir::Variable::make(Halide::Int(32), argument_name(i)));
    }
    return Inliner(most_nodes).value_at(func, element, site);
}

} // namespace boundsmith
