#include "verifier/prove/refutation.h"

#include "rules/core/operator.h"
#include "verifier/eval/jit.h"

namespace boundsmith {
namespace {

using Bounds = Counterexample::Bounds;

std::optional<Num> value_if_present(const BoundInput &bound) {
    return (bound.present == 1).is_true() ? std::optional(bound.value) : std::nullopt;
}

std::string note_on(const BoundInput &bound, const std::string &name) {
    if (!value_if_present(bound) || bound.range.is_single().is_true()) {
        return "";
    }
    return name + " is symbolic, within " + to_string(Bounds{bound.range.lo, bound.range.hi}) + "; ";
}

Counterexample::Operand describe(const Goal &goal, size_t index, const OperandInput &input) {
    Counterexample::Operand operand{
        operand_name(index), goal.signature[index], input.value, {input.range.lo, input.range.hi}};
    if (goal.rule->layer == Rule::Layer::bound) {
        operand.value = input.lo.value;
        operand.bounds = {input.lo.range.lo, input.lo.range.hi};
    } else if (goal.rule->layer == Rule::Layer::interval) {
        const BoundInput &hi = input.is_point ? input.lo : input.hi;
        const std::string range = to_string(operand.bounds);
        operand.bounds = {value_if_present(input.lo), value_if_present(hi)};
        operand.note = note_on(input.lo, input.is_point ? "a point that" : "the lower end") +
                       (input.is_point ? "" : note_on(hi, "the upper end"));
        if (!operand.note.empty() || range != to_string(operand.bounds)) {
            operand.note += "its constant range is " + range;
        }
    }
    return operand;
}

// The tighter of the result's bound and its range, on each side.
Bounds claimed_by(const Goal &goal, const TrialResult &outcome) {
    const bool has_range = goal.rule->layer != Rule::Layer::bound;
    Bounds claimed{outcome.range.lo, outcome.range.hi};
    if (outcome.lo.present.is_true()) {
        claimed.lo = has_range ? max(outcome.lo.value, outcome.range.lo) : outcome.lo.value;
    }
    if (outcome.hi.present.is_true()) {
        claimed.hi = has_range ? min(outcome.hi.value, outcome.range.hi) : outcome.hi.value;
    }
    return claimed;
}

std::string spelled(const ClaimedBound &bound, const char *if_missing) {
    if (bound.present.is_false()) {
        return if_missing;
    }
    return bound.expr.defined() ? to_string(bound.expr) : bound.value.to_string();
}

const Syntax *syntax_of(const Rule &rule) {
    for (const Operator *op : Operator::all()) {
        const bool is_its_part = &op->range == &rule || &op->at == &rule || &op->interval == &rule;
        if (is_its_part && op->definition.syntax.form != Syntax::Form::none) {
            return &op->definition.syntax;
        }
    }
    return nullptr;
}

void replay(const Goal &goal, const Syntax &syntax, Counterexample &example) {
    std::vector<NamedType> variables;
    std::vector<Expr> operands;
    std::vector<Num> values;
    for (const Counterexample::Operand &operand : example.operands) {
        variables.push_back({operand.name, operand.type});
        operands.push_back(Halide::Internal::Variable::make(to_halide(operand.type), operand.name));
        values.push_back(operand.value);
    }
    const Expr expr = syntax.make(to_halide(goal.signature.result), operands);
    example.expression = to_string(expr);
    if (!example.value) {
        return;
    }
    const Num executed = Kernel({expr}, variables).run_once(values).front();
    example.executed = (executed == *example.value).is_true();
    if (!example.executed) {
        example.failure +=
            "; its meaning allows this value, though Halide's JIT gives " + executed.to_string();
    }
}

} // namespace

Counterexample explain(const Goal &goal, const Witness &witness) {
    const Witness small = shrink(goal, witness, {});
    const TrialResult &outcome = small.outcome;
    Counterexample example{.expression = goal.rule->name};
    for (size_t i = 0; i < small.inputs.size(); i++) {
        example.operands.push_back(describe(goal, i, small.inputs[i]));
    }
    example.claimed = claimed_by(goal, outcome);
    if (outcome.lo.expr.defined() || outcome.hi.expr.defined()) {
        example.claimed_as = "[" + spelled(outcome.lo, "-inf") + ", " + spelled(outcome.hi, "inf") + "]";
    }
    if (outcome.applies.is_true()) {
        example.value = outcome.value;
    }
    const auto broken = std::find_if(outcome.duties.begin(), outcome.duties.end(), [](const Duty &duty) {
        return duty.met.is_false();
    });
    // A bound that is undefined claims nothing, so that is the cause even where the value is missed too.
    const bool has_undefined_bound = broken != outcome.duties.end() && broken->failure.ends_with("undefined");
    const bool blames_value = outcome.misses_value().is_true() && !has_undefined_bound;
    example.failure = blames_value ? "the value lies outside the claimed interval" : broken->failure;
    if (const Syntax *syntax = syntax_of(*goal.rule)) {
        replay(goal, *syntax, example);
    }
    return example;
}

} // namespace boundsmith
