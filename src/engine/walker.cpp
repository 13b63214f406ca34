#include "src/engine/walker.h"

#include "rules/operators.h"
#include "src/engine/compound_nodes.h"
#include "src/engine/leaves.h"

namespace boundsmith {

namespace ir = Halide::Internal;

Interval Walker::bound(const Expr &expr) {
    enter(expr);
    while (!frames_.empty()) {
        Frame &frame = frames_.back();
        if (frame.visited == frame.children.size()) {
            leave(frame);
            frames_.pop_back();
            continue;
        }
        const auto *let = frame.node.as<ir::Let>();
        if (let != nullptr && frame.visited == 1) {
            bind(let->name, results_.back());
        }
        // A copy, since entering may move the frame.
        enter(Expr(frame.children[frame.visited++]));
    }
    Interval interval = std::move(results_.back().interval);
    results_.pop_back();
    return interval;
}

void Walker::enter(const Expr &node) {
    if (const auto *named = node.as<ir::Variable>()) {
        results_.push_back(variable(*named));
    } else if (is_literal(node)) {
        results_.push_back({literal_interval(node), true});
    } else if (const Result *earlier = recall(node)) {
        results_.push_back(*earlier);
    } else if (std::optional<Operation> operation = as_operation(node)) {
        std::vector<Expr> operands = std::move(operation->operands);
        frames_.push_back({node, std::move(operation), std::move(operands)});
    } else {
        frames_.push_back({node, std::nullopt, children_that_matter(node)});
    }
}

void Walker::leave(const Frame &frame) {
    const std::span<const Result> children = std::span(results_).last(frame.children.size());
    std::string_view rule;
    Result result = combine(frame, children, rule);
    for (const Result &child : children) {
        result.levels.include(child.levels);
        result.invariant &= child.invariant;
    }
    if (const auto *let = frame.node.as<ir::Let>()) {
        unbind(let->name, result.levels);
    }
    Interval &interval = result.interval;
    result.invariant &= frame.node.type().is_scalar() && interval.is_point().is_true();
    if (result.invariant && result.levels.empty() && interval.lo.is_symbolic().is_true()) {
        interval.lo.node = interval.hi.node = frame.node;
    }
    if (listener_) {
        listener_(frame.node, rule, interval);
    }
    remembered_.insert_or_assign(frame.node.get(), Remembered{frame.node, result, ++clock_});
    results_.resize(results_.size() - children.size());
    results_.push_back(std::move(result));
}

Walker::Result
Walker::combine(const Frame &frame, std::span<const Result> children, std::string_view &rule) const {
    std::vector<Interval> operands;
    operands.reserve(children.size());
    for (const Result &child : children) {
        operands.push_back(child.interval);
    }
    if (frame.operation) {
        const Operator &op = *frame.operation->op;
        rule = op.definition.name;
        return {op.bound(frame.operation->signature, operands), !op.definition.hoistable};
    }
    if (const auto *let = frame.node.as<ir::Let>()) {
        rule = ops::let.definition.name;
        // Callers check that a scoped name is gone from a bound, and a let of that name would count.
        return {operands.back(), !scope_.contains(let->name)};
    }
    const auto *call = frame.node.as<ir::Call>();
    if (call != nullptr && call->call_type == ir::Call::Halide) {
        rule = "func_value";
        const auto entry = func_bounds_.find({call->name, call->value_index});
        return {given_interval(
            call->type, entry == func_bounds_.end() ? HalideInterval() : entry->second, constant_mode_)};
    }
    const bool may_stand = !constant_mode_ && may_be_copied(frame.node);
    CompoundBound compound = bound_compound(frame.node, operands);
    rule = compound.rule;
    const auto is_point = [](const Interval &operand) { return operand.is_point().is_true(); };
    if (may_stand && std::all_of(operands.begin(), operands.end(), is_point) &&
        !is_point(compound.interval)) {
        std::vector<Expr> points;
        points.reserve(operands.size());
        for (const Interval &operand : operands) {
            points.push_back(operand.lo.expr());
        }
        rule = "as_written";
        return {point_interval(with_children(frame.node, points, 1), compound.interval.range), true};
    }
    return {std::move(compound.interval), may_stand};
}

Walker::Result Walker::variable(const ir::Variable &variable) {
    if (const auto bound = level_of_.find(variable.name); bound != level_of_.end()) {
        const Result &value = bindings_[bound->second - 1].value;
        return {value.interval, value.invariant, {bound->second, bound->second}};
    }
    free_names_.insert(variable.name);
    if (const HalideInterval *entry = scope_.find(variable.name)) {
        auto converted = scoped_.find(variable.name);
        if (converted == scoped_.end() || converted->second.type != from_halide(variable.type)) {
            const Interval interval =
                given_interval(variable.type, *entry, constant_mode_, declared_range(variable));
            converted = scoped_.insert_or_assign(variable.name, interval).first;
        }
        return {converted->second};
    }
    if (constant_mode_ || variable.type.is_vector()) {
        return {given_interval(variable.type, {}, true, declared_range(variable))};
    }
    return {point_interval(&variable, declared_range(variable)), true};
}

void Walker::bind(const std::string &name, const Result &value) {
    size_t &level = level_of_[name];
    Binding binding{{unchanged(ops::let, value.interval), value.invariant}, level, ++clock_, 0, 0};
    if (!bindings_.empty()) {
        binding.hid_free_name_at = bindings_.back().hid_free_name_at;
        binding.hid_let_at = bindings_.back().hid_let_at;
    }
    if (level != 0) {
        binding.hid_let_at = clock_;
    } else if (free_names_.contains(name)) {
        binding.hid_free_name_at = clock_;
    }
    bindings_.push_back(std::move(binding));
    level = bindings_.size();
}

void Walker::unbind(const std::string &name, Levels &levels) {
    const size_t level = bindings_.size();
    if (levels.outermost >= level) {
        levels = {};
    }
    levels.innermost = std::min(levels.innermost, level - 1);
    if (bindings_.back().hides == 0) {
        level_of_.erase(name);
    } else {
        level_of_[name] = bindings_.back().hides;
    }
    bindings_.pop_back();
}

const Walker::Result *Walker::recall(const Expr &node) const {
    const auto found = remembered_.find(node.get());
    if (found == remembered_.end()) {
        return nullptr;
    }
    const Remembered &entry = found->second;
    const size_t level = entry.result.levels.innermost;
    const bool bindings_live =
        level == 0 || (level <= bindings_.size() && bindings_[level - 1].made_at < entry.made_at);
    const bool names_unchanged =
        bindings_.empty() ||
        (bindings_.back().hid_free_name_at < entry.made_at &&
         (level == 0 || bindings_.back().hid_let_at < entry.made_at));
    return bindings_live && names_unchanged ? &entry.result : nullptr;
}

} // namespace boundsmith
