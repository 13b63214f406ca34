#include "verifier/prove/inputs.h"

namespace boundsmith {

std::string Goal::name() const {
    constexpr std::array layers{"range", "end", "interval"};
    return rule->name + " " + signature.name() + ", " + layers.at(static_cast<size_t>(rule->layer));
}

std::string operand_name(size_t index) {
    return {static_cast<char>('a' + index)};
}

void for_each_input(const Goal &goal, Inputs &inputs,
                    const std::function<void(Num &number, const std::string &name, Type type)> &visit) {
    const Rule::Layer layer = goal.rule->layer;
    inputs.resize(goal.signature.arity());
    for (size_t i = 0; i < inputs.size(); i++) {
        const Type type = goal.signature[i];
        const auto visit_value = [&](Num &value, Range &range, const std::string &name) {
            visit(value, name, type);
            visit(range.lo, name + ".least", type);
            visit(range.hi, name + ".most", type);
        };
        const auto visit_bound = [&](BoundInput &bound, const std::string &name) {
            visit(bound.present, name + ".present", types::boolean);
            visit(bound.affine, name + ".affine", types::boolean);
            visit_value(bound.value, bound.range, name);
        };
        OperandInput &operand = inputs[i];
        const std::string name = operand_name(i);
        if (layer == Rule::Layer::bound) {
            visit_bound(operand.lo, name);
            continue;
        }
        visit_value(operand.value, operand.range, name);
        if (layer == Rule::Layer::interval) {
            visit_bound(operand.lo, name + ".lo");
            visit_bound(operand.hi, name + ".hi");
        }
    }
}

} // namespace boundsmith
