#include "verifier/prove/witness.h"

#include "verifier/eval/shrink.h"

namespace boundsmith {
namespace {

BoundInput random_bound(Type type, const Num &value, Sampler &sampler) {
    BoundInput bound{as_number(!sampler.one_in(8)), as_number(!sampler.one_in(3)), value, Range::of(value)};
    if (!sampler.one_in(3)) {
        bound.range = hull(bound.range, sampler.one_in(3) ? limits(type) : sampler.range(type));
    }
    return bound;
}

// A value that lies in the range may well not lie between the bounds: that is an empty loop.
OperandInput random_operand(Type type, Sampler &sampler) {
    OperandInput operand;
    operand.range = sampler.one_in(5) ? Range::of(sampler.number(type)) : sampler.range(type);
    operand.value = sampler.inside(type, operand.range);
    if (type.is_ideal()) {
        return operand;
    }
    operand.is_point = sampler.one_in(4);
    const auto near = [&](const Num &limit) {
        return sampler.one_in(2) ? sampler.inside(type, hull(Range::of(operand.value), Range::of(limit)))
                                 : sampler.number(type);
    };
    operand.lo = random_bound(type, operand.is_point ? operand.value : near(operand.range.lo), sampler);
    operand.hi = random_bound(type, near(operand.range.hi), sampler);
    return operand;
}

// Keeps the value, and changes some of what is said about it.
void vary(OperandInput &operand, Type type, Sampler &sampler) {
    operand.is_point = sampler.one_in(3);
    if (sampler.one_in(3)) {
        operand.range = hull(
            Range::of(operand.value), sampler.one_in(2) ? Range::of(operand.value) : sampler.range(type));
    }
    for (BoundInput *bound : {&operand.lo, &operand.hi}) {
        if (!type.is_ideal() && sampler.one_in(3)) {
            const Num &limit = bound == &operand.lo ? operand.range.lo : operand.range.hi;
            *bound = random_bound(type, sampler.one_in(2) ? bound->value : limit, sampler);
        }
    }
}

// Constant bounds are the easiest to read, so they are tried first.
void try_constant_bounds(const Goal &goal, Witness &witness, const Mutation &mutation) {
    const auto keep_if_failing = [&](const std::function<void(Inputs &)> &change) {
        Inputs inputs = witness.inputs;
        change(inputs);
        if (std::optional<Witness> simpler = failure_on(goal, inputs, mutation)) {
            witness = std::move(*simpler);
        }
    };
    for (size_t i = 0; i < witness.inputs.size(); i++) {
        for (BoundInput OperandInput::*side : {&OperandInput::lo, &OperandInput::hi}) {
            keep_if_failing([&](Inputs &inputs) {
                (inputs[i].*side).range = Range::of((inputs[i].*side).value);
            });
        }
        keep_if_failing([&](Inputs &inputs) {
            inputs[i].range = hull(inputs[i].lo.range, inputs[i].hi.range);
        });
    }
}

} // namespace

Inputs random_inputs(const Goal &goal, Sampler &sampler) {
    Inputs inputs;
    for (const Type type : goal.signature.operands()) {
        inputs.push_back(random_operand(type, sampler));
    }
    return inputs;
}

std::optional<Witness> failure_on(const Goal &goal, const Inputs &inputs, const Mutation &mutation) {
    for (const Latitude latitude : {Latitude::typical, Latitude::lowest, Latitude::highest}) {
        Path path;
        try {
            TrialResult outcome =
                run_trial(goal, inputs, nullptr, path, {.latitude = latitude, .mutation = mutation});
            if (outcome.is_violated().is_true()) {
                return Witness{inputs, std::move(outcome)};
            }
        } catch (const std::overflow_error &) {
            // Ideal operands can be larger than any that the engine makes.
            return std::nullopt;
        } catch (const Halide::Error &) {
            return Witness{
                inputs,
                {.applies = false, .duties = {{false, "it builds an expression that Halide refuses"}}}};
        }
    }
    return std::nullopt;
}

std::optional<Witness> failure_near_model(const Goal &goal, const Model &model, const Mutation &mutation) {
    Inputs inputs;
    for_each_input(goal, inputs, [&](Num &number, const std::string &name, Type type) {
        number = value_in(model, name, type);
    });
    constexpr int tries = 300;
    Sampler sampler(1);
    std::optional<Witness> witness = failure_on(goal, inputs, mutation);
    for (int attempt = 0; attempt < tries && !witness; attempt++) {
        Inputs near = inputs;
        for (size_t i = 0; i < near.size(); i++) {
            vary(near[i], goal.signature[i], sampler);
        }
        witness = failure_on(goal, near, mutation);
    }
    return witness;
}

std::optional<Witness> failure_at_random(const Goal &goal, int tries, const Mutation &mutation) {
    Sampler sampler(1);
    for (int i = 0; i < tries; i++) {
        if (std::optional<Witness> witness = failure_on(goal, random_inputs(goal, sampler), mutation)) {
            return witness;
        }
    }
    return std::nullopt;
}

bool applies_at_random(const Goal &goal, const Mutation &mutation) {
    constexpr int tries = 500;
    Sampler sampler(1);
    for (int i = 0; i < tries; i++) {
        Path path;
        try {
            const TrialResult outcome = run_trial(
                goal, random_inputs(goal, sampler), nullptr, path,
                {.latitude = Latitude::typical, .mutation = mutation});
            if ((outcome.given && outcome.applies).is_true()) {
                return true;
            }
        } catch (const std::overflow_error &) {
            continue;
        }
    }
    return false;
}

Witness shrink(const Goal &goal, Witness witness, const Mutation &mutation) {
    if (goal.rule->layer != Rule::Layer::range) {
        try_constant_bounds(goal, witness, mutation);
    }
    // A value outside its bounds says more than a broken duty does, so that kind of failure is kept.
    const bool must_miss = witness.outcome.misses_value().is_true();
    Inputs inputs = witness.inputs;
    std::vector<Num *> numbers;
    for_each_input(goal, inputs, [&](Num &number, const std::string &name, Type /*type*/) {
        if (!name.ends_with(".present") && !name.ends_with(".affine")) {
            numbers.push_back(&number);
        }
    });
    shrink_numbers(numbers, [&] {
        std::optional<Witness> smaller = failure_on(goal, inputs, mutation);
        if (!smaller || (must_miss && !smaller->outcome.misses_value().is_true())) {
            return false;
        }
        witness = std::move(*smaller);
        return true;
    });
    return witness;
}

} // namespace boundsmith
