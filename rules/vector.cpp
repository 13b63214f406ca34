// Nodes that move or combine lanes. The interval of a vector covers all of its lanes.
#include "rules/bounds.h"
#include "rules/ideal.h"
#include "rules/operators.h"
#include "rules/overflow.h"

namespace boundsmith {

// base + stride * lane, where the lane's number has been cast to the ramp's type.
const Operator ops::ramp{{
    .name = "ramp",
    .signatures = at_each(types::all, [](Type t) { return Signature(t, {t, t, t}); }),
    .meaning =
        [](Type t, const Num &base, const Num &stride, const Num &lane) {
            const Meaning offset = fitted(t, stride * lane);
            return fitted(t, base + offset.value).where(offset.defined && limits(t).contains(offset.value));
        },
    .range = [](Type t, const Range &base, const Range &stride,
                const Range &lane) { return fit(t, sum(base, fit(t, product(stride, lane)))); },
    .bounds = [](Type t, const Interval &base, const Interval &stride,
                 const Interval &lane) { return bounds_of(add(t, base, mul(t, stride, lane))); },
}};

// A lane of either of two vectors. The walker folds it over more, and over scatter_gather's values.
const Operator ops::shuffle{{
    .name = "shuffle",
    .signatures = binary(types::all),
    .meaning =
        [](const Num &a, const Num &b) {
            return Meaning(a).or_anywhere_in({boundsmith::min(a, b), boundsmith::max(a, b)});
        },
    .range = [](const Range &a, const Range &b) { return hull(a, b); },
    .bounds = [](const Interval &a, const Interval &b) { return hull(bounds_of(a), bounds_of(b)); },
}};

namespace {

// A reduction combines two partial results at each step, with the ordinary operator.
Operator::Definition
step_of(const Operator &ordinary, std::string name, std::span<const Type> lanes, Site site = Site::here()) {
    Operator::Definition step = forwarding_to(ordinary, std::move(name), site);
    step.signatures = binary(lanes);
    return step;
}

const Operator reduce_add{step_of(ops::add, "vector_reduce_add", types::all)};
const Operator reduce_saturating_add{
    step_of(ops::saturating_add, "vector_reduce_saturating_add", types::integers)};
const Operator reduce_mul{step_of(ops::mul, "vector_reduce_mul", types::all)};
const Operator reduce_min{step_of(ops::min, "vector_reduce_min", types::all)};
const Operator reduce_max{step_of(ops::max, "vector_reduce_max", types::all)};
const Operator reduce_and{step_of(ops::logical_and, "vector_reduce_and", types::only_bool)};
const Operator reduce_or{step_of(ops::logical_or, "vector_reduce_or", types::only_bool)};

} // namespace

const Operator &ops::reduction_step(Halide::Internal::VectorReduce::Operator reduce) {
    using Reduce = Halide::Internal::VectorReduce;
    switch (reduce) {
    case Reduce::Add:
        return reduce_add;
    case Reduce::SaturatingAdd:
        return reduce_saturating_add;
    case Reduce::Mul:
        return reduce_mul;
    case Reduce::Min:
        return reduce_min;
    case Reduce::Max:
        return reduce_max;
    case Reduce::And:
        return reduce_and;
    case Reduce::Or:
        return reduce_or;
    }
    throw std::logic_error("unknown vector reduction");
}

} // namespace boundsmith
