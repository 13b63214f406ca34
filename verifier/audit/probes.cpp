#include "verifier/audit/probes.h"

#include "rules/operators.h"
#include "src/ir/halide_version.h"
#include "verifier/prove/inputs.h"

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;
using Operands = std::vector<Expr>;

Expr lane(const Expr &vector, int index) {
    return ir::Shuffle::make_extract_element(vector, index);
}

void add_reductions(std::vector<Probe> &all) {
    using Reduce = ir::VectorReduce;
    for (const Reduce::Operator reduce :
         {Reduce::Add, Reduce::SaturatingAdd, Reduce::Mul, Reduce::Min, Reduce::Max, Reduce::And,
          Reduce::Or}) {
        const Operator::Definition &step = ops::reduction_step(reduce).definition;
        const bool takes_bool = reduce == Reduce::And || reduce == Reduce::Or;
        for (const Signature &signature : step.signatures) {
            if (signature.result.is_bool() == takes_bool) {
                const auto build = [reduce](const Operands &x) {
                    // Halide's simplifier makes a ramp of two lanes, and finds its extreme lane as if it
                    // could not wrap.
                    const bool is_extreme = reduce == Reduce::Min || reduce == Reduce::Max;
                    return Reduce::make(
                        reduce, ir::Shuffle::make_concat(is_extreme ? Operands{x[0], x[1], x[0]} : x), 1);
                };
                all.push_back({step.name, signature, build, false});
            }
        }
    }
}

void add_compound_nodes(std::vector<Probe> &all, Type t) {
    const auto add =
        [&](const Operator &op, std::initializer_list<Type> operands, Expr (*build)(const Operands &)) {
            all.push_back({op.definition.name, {t, operands}, build, false});
        };
    add(ops::broadcast, {t}, [](const Operands &x) { return lane(ir::Broadcast::make(x[0], 2), 1); });
    add(ops::shuffle, {t, t}, [](const Operands &x) {
        return lane(
            ir::Shuffle::make_interleave({ir::Broadcast::make(x[0], 2), ir::Broadcast::make(x[1], 2)}), 3);
    });
    if (!t.is_bool()) {
        add(ops::ramp, {t, t}, [](const Operands &x) { return lane(ir::Ramp::make(x[0], x[1], 4), 3); });
    }
    add(ops::mux, {types::int8, t, t},
        [](const Operands &x) { return Halide::mux(x[0], {x[1], x[2], x[1]}); });
    add(ops::let, {t, t}, [](const Operands &x) {
        return ir::Let::make(
            "bound", x[0], ir::Select::make(x[0] < x[1], ir::Variable::make(x[0].type(), "bound"), x[1]));
    });
    add(ops::pass_through, {t}, [](const Operands &x) { return Halide::likely(x[0]); });
    all.push_back(
        {"if_then_else",
         {t, {types::boolean, t}},
         [](const Operands &x) {
             return ir::Call::make(x[1].type(), ir::Call::if_then_else, x, ir::Call::PureIntrinsic);
         },
         false});
}

std::vector<Probe> make_probes() {
    std::vector<Probe> all;
    for (const Operator *op : Operator::all()) {
        const Operator::Definition &definition = op->definition;
        if (definition.syntax.form == Syntax::Form::none ||
            (definition.syntax.form == Syntax::Form::intrinsic &&
             !halide_has_intrinsic(definition.syntax.name))) {
            continue;
        }
        for (const Signature &signature : definition.signatures) {
            all.push_back(
                {definition.name, signature, [syntax = definition.syntax, signature](const Operands &x) {
                     return syntax.make(to_halide(signature.result), x);
                 }});
        }
    }
    add_reductions(all);
    for (const Type type : types::all) {
        add_compound_nodes(all, type);
    }
    std::stable_sort(all.begin(), all.end(), [](const Probe &a, const Probe &b) { return a.name < b.name; });
    return all;
}

} // namespace

std::vector<NamedType> Probe::operands() const {
    std::vector<NamedType> named;
    for (const Type type : signature.operands()) {
        named.push_back({operand_name(named.size()), type});
    }
    return named;
}

Expr Probe::on_variables() const {
    Operands variables;
    for (const NamedType &operand : operands()) {
        variables.push_back(ir::Variable::make(to_halide(operand.type), operand.name));
    }
    return build(variables);
}

const std::vector<Probe> &probes() {
    static const std::vector<Probe> all = make_probes();
    return all;
}

} // namespace boundsmith
