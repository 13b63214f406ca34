#include "verifier/prove/symbolic_executor.h"

#include "rules/core/syntax.h"

#include <numeric>

namespace boundsmith {
namespace {

bool any_is_missing(std::span<const Bound> bounds) {
    return std::any_of(bounds.begin(), bounds.end(), [](const Bound &bound) {
        return bound.present.is_false();
    });
}

} // namespace

Cond is_well_formed(const Range &range, Type type) {
    const bool is_of_its_kind =
        range.lo.is_real() == type.is_float() && range.hi.is_real() == type.is_float();
    return is_of_its_kind && range.lo <= range.hi && (type.is_ideal() ? true : fits(type, range));
}

Cond is_allowed(const Rule &rule, const Signature &signature, std::span<const Range> operands) {
    Cond allowed = true;
    for (size_t i = 0; i < operands.size(); i++) {
        allowed = allowed && is_well_formed(operands[i], signature[i]);
        if (rule.theory == Theory::bit_vectors && signature[i].is_ideal()) {
            allowed = allowed && Range{-pow2(64), pow2(64) - 1}.contains(operands[i]);
        }
    }
    return rule.precondition ? allowed && rule.precondition(signature, operands) : allowed;
}

Cond meets_premise(const Rule &rule, std::span<const Num> values, std::span<const Cond> inside) {
    if (rule.premise != nullptr) {
        return rule.premise(values, inside);
    }
    return std::accumulate(inside.begin(), inside.end(), Cond(true), [](Cond a, Cond b) { return a && b; });
}

SymbolicExecutor::SymbolicExecutor(
    TrialResult &outcome, TermGraph *graph, Path &path, const TrialOptions &options)
    : outcome_(outcome), graph_(graph), path_(path), options_(options), evaluator_(options.latitude, graph),
      outer_(std::exchange(observer, this)) {
    options_.use_contracts &= graph != nullptr;
}

SymbolicExecutor::~SymbolicExecutor() {
    observer = outer_;
}

void SymbolicExecutor::owe(Cond met, std::string failure) {
    if (!met.is_true()) {
        outcome_.duties.push_back({met, std::move(failure)});
    }
}

std::string SymbolicExecutor::fresh_name(const std::string &stem) {
    return stem + "." + std::to_string(++names_);
}

Expr SymbolicExecutor::variable_for(Type type, const Num &value, const std::string &name) {
    evaluator_.bind(name, value);
    return Halide::Internal::Variable::make(to_halide(type), name);
}

Range SymbolicExecutor::about(const Range &range, const Num &value) const {
    return {range.lo, range.hi, graph_ == nullptr ? no_term : value.term()};
}

Bound SymbolicExecutor::given_bound(Type type, const BoundInput &input, const std::string &name) {
    Bound bound{type, input.present == 1, input.affine == 1, about(input.range, input.value), {}};
    take_as_given(
        implies(bound.present, is_well_formed(bound.range, type) && bound.range.contains(input.value)));
    if (!bound.range.is_single().is_true()) {
        bound.node = variable_for(type, input.value, name);
    }
    return bound;
}

Num SymbolicExecutor::value_of(const Bound &bound) {
    return bound.node.defined() ? evaluator_.evaluate(bound.node).lanes.at(0) : bound.range.lo;
}

ClaimedBound SymbolicExecutor::checked_bound(const Bound &bound, Type type) {
    if (bound.present.is_false()) {
        return {};
    }
    const bool is_typed =
        bound.type == type && (!bound.node.defined() || bound.node.type() == to_halide(type));
    owe(!bound.present || is_typed, "an end has the wrong type");
    const Value value = bound.node.defined() ? evaluator_.evaluate(bound.node) : Value{{bound.range.lo}};
    take_as_given(implies(bound.present, take_finite()));
    owe(implies(bound.present, value.defined), "evaluating an end is undefined");
    owe(implies(bound.present, is_well_formed(bound.range, type) && bound.range.contains(value.lanes.at(0)) &&
                                   (bound.node.defined() || bound.range.is_single())),
        "an end lies outside its own constant range, or outside its type");
    return {bound.present, value.lanes[0], bound.node};
}

bool SymbolicExecutor::decide(Cond condition, Site site) {
    if (depth_ == 0) {
        outcome_.guards.push_back(site);
        if (const std::optional<bool> forced = options_.mutation.forces(site)) {
            return *forced;
        }
    }
    if (condition.is_known()) {
        return condition.is_true();
    }
    if (const auto earlier = decided_.find(condition.term()); earlier != decided_.end()) {
        return earlier->second;
    }
    if (branches_ == path_.size()) {
        path_.push_back(true);
    }
    const bool taken = path_[branches_++];
    decided_[condition.term()] = taken;
    decided_[(!condition).term()] = !taken;
    take_as_given(taken ? condition : !condition);
    return taken;
}

template <class Operand>
Operand SymbolicExecutor::run_callee(
    const RuleOn<Operand> &rule, const Signature &signature, std::span<const Operand> operands) {
    constexpr int deepest = 64;
    if (depth_ == deepest) {
        throw std::logic_error(rule.name + " calls itself");
    }
    const Halide::Internal::ScopedValue<int> deeper(depth_, depth_ + 1);
    return rule.run(signature, operands);
}

void SymbolicExecutor::rely_on(const Rule &rule, const Signature &signature) {
    const auto is_this = [&](const Goal &goal) { return goal.rule == &rule && goal.signature == signature; };
    if (std::none_of(outcome_.relies_on.begin(), outcome_.relies_on.end(), is_this)) {
        outcome_.relies_on.push_back({&rule, signature});
    }
    if (std::find(rule.signatures.begin(), rule.signatures.end(), signature) == rule.signatures.end()) {
        throw std::logic_error(rule.name + " is called at " + signature.name() + ", where it has no rule");
    }
}

std::optional<std::vector<Num>> SymbolicExecutor::subjects_of(std::span<const Range> operands) const {
    std::vector<Num> subjects;
    for (const Range &operand : operands) {
        if (operand.subject != no_term) {
            subjects.push_back(graph_->number(operand.subject));
        } else if (operand.is_single().is_true()) {
            subjects.push_back(operand.lo);
        } else {
            return std::nullopt;
        }
    }
    return subjects;
}

std::pair<Num, Cond> SymbolicExecutor::contract(
    const Rule &rule, const Signature &signature, std::span<const Num> subjects,
    std::span<const Cond> inside) {
    rely_on(rule, signature);
    const Meaning meaning = meaning_of(rule, signature, subjects);
    return {meaning.value, meaning.defined && take_finite() && meets_premise(rule, subjects, inside)};
}

Range SymbolicExecutor::unknown_range(const std::string &name, Type type, const Num &subject) {
    return about({graph_->variable(name + ".least", type), graph_->variable(name + ".most", type)}, subject);
}

// It may be missing, and it is unless `possible` holds.
Bound SymbolicExecutor::unknown_bound(const std::string &name, Type type, Cond possible, const Num &value) {
    const Cond present = possible && graph_->flag(name + ".present");
    const Range range = unknown_range(name, type, value);
    take_as_given(implies(present, is_well_formed(range, type) && range.contains(value)));
    return {type, present, graph_->flag(name + ".affine"), range, variable_for(type, value, name)};
}

// The contract: a well-formed range, which holds the meaning of the operands' subjects if they lie in theirs.
Range SymbolicExecutor::call(
    const RangeRule &rule, const Signature &signature, std::span<const Range> operands) {
    const Cond allowed = is_allowed(rule, signature, operands);
    owe(allowed, "it calls " + rule.name + " against its precondition");
    const std::optional<std::vector<Num>> subjects =
        options_.use_contracts ? subjects_of(operands) : std::nullopt;
    if (!subjects) {
        return run_callee(rule, signature, operands);
    }
    std::vector<Cond> inside;
    inside.reserve(operands.size());
    for (size_t i = 0; i < operands.size(); i++) {
        inside.push_back(operands[i].contains((*subjects)[i]));
    }
    const auto [value, applies] = contract(rule, signature, *subjects, inside);
    const Range result = unknown_range(fresh_name(rule.name), signature.result, value);
    take_as_given(implies(
        allowed, is_well_formed(result, signature.result) && implies(applies, result.contains(value))));
    return result;
}

// The contract: a missing bound, or a well-formed one whose value is the meaning of the operands' values.
Bound SymbolicExecutor::call(
    const BoundRule &rule, const Signature &signature, std::span<const Bound> operands) {
    if (any_is_missing(operands)) {
        return Bound::missing(signature.result);
    }
    Cond present = true;
    std::vector<Num> values;
    for (size_t i = 0; i < operands.size(); i++) {
        values.push_back(checked_bound(operands[i], signature[i]).value);
        present = present && operands[i].present;
    }
    const Meaning meaning = meaning_of(rule, signature, values);
    take_as_given(implies(present, take_finite()));
    owe(implies(present, meaning.defined), "an end applies " + rule.name + " where that is undefined");
    if (!options_.use_contracts) {
        return run_callee(rule, signature, operands);
    }
    rely_on(rule, signature);
    const std::string name = fresh_name(rule.name);
    return unknown_bound(name, signature.result, present && meaning.defined, meaning.value);
}

// The contract: a well-formed interval, which holds the meaning of the operands' subjects if they lie in
// theirs.
Interval SymbolicExecutor::call(
    const IntervalRule &rule, const Signature &signature, std::span<const Interval> operands) {
    std::vector<Range> ranges;
    std::vector<std::pair<ClaimedBound, ClaimedBound>> bounds;
    for (size_t i = 0; i < operands.size(); i++) {
        ranges.push_back(operands[i].range);
        const ClaimedBound lo = checked_bound(operands[i].lo, signature[i]);
        bounds.emplace_back(lo, checked_bound(operands[i].hi, signature[i]));
    }
    owe(is_allowed(rule, signature, ranges), "it calls " + rule.name + " on a range that is not well formed");
    const std::optional<std::vector<Num>> subjects =
        options_.use_contracts ? subjects_of(ranges) : std::nullopt;
    if (!subjects) {
        return run_callee(rule, signature, operands);
    }
    std::vector<Cond> inside;
    inside.reserve(operands.size());
    for (size_t i = 0; i < operands.size(); i++) {
        inside.push_back(lies_within((*subjects)[i], ranges[i], bounds[i].first, bounds[i].second));
    }
    const auto [value, applies] = contract(rule, signature, *subjects, inside);
    const Type type = signature.result;
    const std::string name = fresh_name(rule.name);
    const Num least = graph_->variable(name + ".lo", type);
    const Num most = graph_->variable(name + ".hi", type);
    Interval result{type, unknown_bound(name + ".lo", type, true, least),
                    unknown_bound(name + ".hi", type, true, most), unknown_range(name, type, value)};
    const Cond holds_value =
        lies_within(value, result.range, {result.lo.present, least}, {result.hi.present, most});
    take_as_given(is_well_formed(result.range, type) && implies(applies, holds_value));
    return result;
}

void SymbolicExecutor::assume_defined(const Assumption &assumption, const Rule &rule,
                                      const Signature &signature, std::span<const Bound> operands) {
    if (any_is_missing(operands)) {
        return;
    }
    Cond present = true;
    std::vector<Num> values;
    for (const Bound &operand : operands) {
        values.push_back(value_of(operand));
        present = present && operand.present;
    }
    const Cond defined = rule.meaning(signature, values).defined;
    if (!defined.is_true()) {
        take_as_given(implies(present, defined));
        outcome_.assumes.insert(&assumption);
    }
}

Expr SymbolicExecutor::stand_in(Type type, const Num &value) {
    return variable_for(type, value, fresh_name("constant"));
}

Cond SymbolicExecutor::may_share_a_node(const Bound &a, const Bound &b) {
    if (graph_ == nullptr || a.present.is_false() || b.present.is_false()) {
        return false;
    }
    const std::array values{value_of(a), value_of(b)};
    // Named after the nodes, so that asking twice gives one answer, while equal values need not share one.
    const auto label = [](const Bound &bound) {
        const auto *variable = bound.node.as<Halide::Internal::Variable>();
        return variable == nullptr ? std::string("made") : variable->name;
    };
    return graph_->unspecified("same " + label(a) + " " + label(b), Sort::integer, values) == 1 &&
           values[0] == values[1];
}

} // namespace boundsmith
