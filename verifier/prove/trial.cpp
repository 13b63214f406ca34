#include "verifier/prove/trial.h"

#include "verifier/prove/symbolic_executor.h"

#include <numeric>

namespace boundsmith {
namespace {

using Kind = Mutation::Kind;

class Trial {
public:
    Trial(const Goal &goal, const Inputs &inputs, TermGraph *graph, Path &path, const TrialOptions &options)
        : goal_(goal), inputs_(inputs), mutation_(options.mutation),
          follower_(outcome_, graph, path, options) {}

    TrialResult run() && {
        const auto is_sized_float = [](Type t) { return t.is_float() && !t.is_ideal(); };
        const auto operands = goal_.signature.operands();
        if (is_sized_float(goal_.signature.result) ||
            std::any_of(operands.begin(), operands.end(), is_sized_float)) {
            outcome_.assumes.insert(&assumptions::finite_floats);
        }
        if (goal_.rule->assumes != nullptr) {
            outcome_.assumes.insert(goal_.rule->assumes);
        }
        switch (goal_.rule->layer) {
        case Rule::Layer::range:
            run_on_ranges(dynamic_cast<const RangeRule &>(*goal_.rule));
            break;
        case Rule::Layer::bound:
            run_on_bounds(dynamic_cast<const BoundRule &>(*goal_.rule));
            break;
        case Rule::Layer::interval:
            run_on_intervals(dynamic_cast<const IntervalRule &>(*goal_.rule));
            break;
        }
        mutate_result();
        return std::move(outcome_);
    }

private:
    bool swaps(size_t operand) const {
        return mutation_.kind == Kind::swap_operand_bounds && mutation_.operand == operand;
    }

    // The operation's own value, from the operands' values.
    void take_meaning(std::span<const Num> values) {
        const Meaning meaning = follower_.meaning_of(*goal_.rule, goal_.signature, values);
        outcome_.value = meaning.value;
        outcome_.applies =
            meets_premise(*goal_.rule, values, inside_) && meaning.defined && follower_.take_finite();
    }

    Range take_range(size_t operand, std::vector<Num> &values) {
        const OperandInput &input = inputs_[operand];
        const Range range = follower_.about(input.range, input.value);
        follower_.take_as_given(is_well_formed(range, goal_.signature[operand]));
        inside_.push_back(range.contains(input.value));
        values.push_back(input.value);
        return range;
    }

    void check_range(const Range &range) {
        outcome_.range = range;
        outcome_.duties.push_back({is_well_formed(range, goal_.signature.result),
                                   "its constant range is inverted, or leaves its type"});
    }

    void run_on_ranges(const RangeRule &rule) {
        std::vector<Num> values;
        std::vector<Range> ranges;
        ranges.reserve(inputs_.size());
        for (size_t i = 0; i < inputs_.size(); i++) {
            ranges.push_back(take_range(i, values));
        }
        const Cond allowed = is_allowed(rule, goal_.signature, ranges);
        follower_.take_as_given(allowed);
        if (outcome_.given.is_false()) {
            return;
        }
        take_meaning(values);
        for (size_t i = 0; i < ranges.size(); i++) {
            if (swaps(i)) {
                std::swap(ranges[i].lo, ranges[i].hi);
            }
        }
        check_range(rule.run(goal_.signature, ranges));
    }

    void run_on_bounds(const BoundRule &rule) {
        std::vector<Num> values;
        std::vector<Bound> bounds;
        for (size_t i = 0; i < inputs_.size(); i++) {
            bounds.push_back(follower_.given_bound(goal_.signature[i], inputs_[i].lo, operand_name(i)));
            inside_.push_back(bounds.back().present);
            values.push_back(inputs_[i].lo.value);
        }
        if (outcome_.given.is_false()) {
            return;
        }
        const Cond all_present = meets_premise(rule, values, inside_);
        take_meaning(values);
        // Callers show that it is defined.
        follower_.take_as_given(implies(all_present, outcome_.applies));
        for (size_t i = 0; i < bounds.size(); i++) {
            if (swaps(i)) {
                std::swap(bounds[i].range.lo, bounds[i].range.hi);
            }
        }
        const Bound result = rule.run(goal_.signature, bounds);
        outcome_.duties.push_back(
            {implies(result.present, all_present), "it makes an end out of a missing one"});
        outcome_.lo = outcome_.hi = follower_.checked_bound(result, goal_.signature.result);
        outcome_.range = Range::of(outcome_.value);
    }

    Interval take_interval(size_t operand, std::vector<Num> &values) {
        const OperandInput &input = inputs_[operand];
        const Type type = goal_.signature[operand];
        const BoundInput &upper = input.is_point ? input.lo : input.hi;
        const Bound lo = follower_.given_bound(type, input.lo, operand_name(operand) + ".lo");
        const Bound hi =
            input.is_point ? lo : follower_.given_bound(type, upper, operand_name(operand) + ".hi");
        const Range range = take_range(operand, values);
        inside_.back() =
            lies_within(input.value, range, {lo.present, input.lo.value}, {hi.present, upper.value});
        return swaps(operand) ? Interval{type, hi, lo, range} : Interval{type, lo, hi, range};
    }

    void run_on_intervals(const IntervalRule &rule) {
        std::vector<Num> values;
        std::vector<Interval> intervals;
        intervals.reserve(inputs_.size());
        for (size_t i = 0; i < inputs_.size(); i++) {
            intervals.push_back(take_interval(i, values));
        }
        if (outcome_.given.is_false()) {
            return;
        }
        take_meaning(values);
        const Interval result = rule.run(goal_.signature, intervals);
        check_range(result.range);
        outcome_.lo = follower_.checked_bound(result.lo, goal_.signature.result);
        outcome_.hi = follower_.checked_bound(result.hi, goal_.signature.result);
    }

    void mutate_result() {
        const bool of_range = goal_.rule->layer == Rule::Layer::range;
        Num &lo = of_range ? outcome_.range.lo : outcome_.lo.value;
        Num &hi = of_range ? outcome_.range.hi : outcome_.hi.value;
        if (mutation_.kind == Kind::raise_lower_bound) {
            lo = lo + 1;
        } else if (mutation_.kind == Kind::lower_upper_bound) {
            hi = hi - 1;
        } else if (mutation_.kind == Kind::swap_result_bounds) {
            of_range ? std::swap(lo, hi) : std::swap(outcome_.lo, outcome_.hi);
        }
    }

    const Goal &goal_;
    const Inputs &inputs_;
    Mutation mutation_;
    // Whether each operand lies in its interval, or for a Bound rule is present.
    std::vector<Cond> inside_;
    TrialResult outcome_;
    SymbolicExecutor follower_;
};

} // namespace

bool advance(Path &path) {
    while (!path.empty() && !path.back()) {
        path.pop_back();
    }
    if (!path.empty()) {
        path.back() = false;
    }
    return !path.empty();
}

Cond lies_within(const Num &value, const Range &range, const ClaimedBound &lo, const ClaimedBound &hi) {
    return range.contains(value) && implies(lo.present, lo.value <= value) &&
           implies(hi.present, value <= hi.value);
}

Cond TrialResult::is_below_result() const {
    return value < range.lo || (lo.present && value < lo.value);
}

Cond TrialResult::is_above_result() const {
    return value > range.hi || (hi.present && value > hi.value);
}

std::vector<Cond> TrialResult::violations() const {
    Cond duties_met = true;
    for (const Duty &duty : duties) {
        duties_met = duties_met && duty.met;
    }
    return {given && applies && is_below_result(), given && applies && is_above_result(),
            given && !duties_met};
}

Cond TrialResult::is_violated() const {
    const std::vector<Cond> ways = violations();
    return std::accumulate(ways.begin(), ways.end(), Cond(false), [](Cond a, Cond b) { return a || b; });
}

TrialResult
run_trial(const Goal &goal, const Inputs &inputs, TermGraph *graph, Path &path, const TrialOptions &options) {
    return Trial(goal, inputs, graph, path, options).run();
}

Inputs unknown_inputs(const Goal &goal, TermGraph &graph, int ideal_width) {
    Inputs inputs;
    for_each_input(goal, inputs, [&](Num &number, const std::string &name, Type type) {
        number =
            type.is_ideal() ? graph.variable(name, type.is_float(), ideal_width) : graph.variable(name, type);
    });
    return inputs;
}

} // namespace boundsmith
