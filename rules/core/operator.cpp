#include "rules/core/operator.h"

namespace boundsmith {
namespace {

std::vector<const Operator *> &registry() {
    static std::vector<const Operator *> operators;
    return operators;
}

// One member of each operand, with no allocation.
template <class Member>
class Members {
public:
    template <class Operand>
    Members(std::span<const Operand> operands, Member Operand::*member) : count_(operands.size()) {
        for (size_t i = 0; i < count_; i++) {
            members_.at(i) = operands[i].*member;
        }
    }
    operator std::span<const Member>() const { return {members_.data(), count_}; }

private:
    std::array<Member, Operator::max_operands> members_;
    size_t count_;
};

Cond every(std::span<const Interval> operands, Cond (Interval::*test)() const) {
    Cond all = true;
    for (const Interval &operand : operands) {
        all = all && (operand.*test)();
    }
    return all;
}

} // namespace

Operator::Operator(Definition defined_as)
    : definition(std::move(defined_as)),
      range({.name = definition.name,
             .signatures = definition.signatures,
             .theory = definition.theory,
             .meaning = definition.meaning,
             .body = definition.range,
             .premise = definition.premise}),
      at({.name = definition.name,
          .signatures = definition.signatures,
          .theory = definition.theory,
          .meaning = definition.meaning,
          .body = {[this](const Signature &s, std::span<const Bound> operands) { return build(s, operands); },
                   definition.meaning.site},
          .on_demand = true}),
      interval(
          {.name = definition.name,
           .signatures = definition.signatures,
           .theory = definition.theory,
           .meaning = definition.meaning,
           .body = {[this](const Signature &s, std::span<const Interval> operands) {
                        return unsettled(s, operands);
                    },
                    definition.bounds ? definition.bounds.site : definition.range.site},
           .premise = definition.premise}) {
    registry().push_back(this);
}

Operator::~Operator() {
    std::erase(registry(), this);
}

const std::vector<const Operator *> &Operator::all() {
    return registry();
}

// `other` may not have been constructed yet, so it is only looked at when the rule runs.
Operator::Definition forwarding_to(const Operator &other, std::string name, Site site) {
    const auto meaning = [&other](const Signature &s, std::span<const Num> operands) {
        return other.definition.meaning(s, operands);
    };
    const auto range = [&other](const Signature &s, std::span<const Range> operands) {
        return other.range.call(s, operands);
    };
    const auto bounds = [&other](const Signature &s, std::span<const Interval> operands) {
        return bounds_of(other.bound(s, operands));
    };
    return {.name = std::move(name),
            .signatures = {},
            .meaning = {meaning, site},
            .range = {range, site},
            .bounds = {bounds, site}};
}

bool Operator::accepts(const Signature &signature) const {
    const std::vector<Signature> &known = definition.signatures;
    return std::find(known.begin(), known.end(), signature) != known.end();
}

Interval Operator::bound(const Signature &signature, std::span<const Interval> operands) const {
    return settle(interval.call(signature, operands));
}

Bound Operator::build(const Signature &signature, std::span<const Bound> operands) const {
    const Range values = range.call(signature, Members(operands, &Bound::range));
    if (holds(values.is_single())) {
        return Bound::constant(signature.result, values.lo);
    }
    Cond affine = definition.affine;
    std::vector<Expr> nodes;
    nodes.reserve(operands.size());
    for (const Bound &operand : operands) {
        affine = affine && operand.affine;
        nodes.push_back(operand.expr());
    }
    return {signature.result, true, affine, values,
            definition.syntax.make(to_halide(signature.result), nodes)};
}

std::optional<Bound> Operator::own_bound(const Signature &signature, std::span<const Interval> points) const {
    const Members<Bound> bounds(points, &Interval::lo);
    if (!definition.hoistable) {
        return at.assuming(assumptions::invariant_as_written, signature, bounds);
    }
    const Cond safe = definition.hoistable(signature, Members(std::span<const Bound>(bounds), &Bound::range));
    return holds(safe) ? std::optional(at.call(signature, bounds)) : std::nullopt;
}

Interval Operator::unsettled(const Signature &signature, std::span<const Interval> operands) const {
    const Type type = signature.result;
    Interval result{type, Bound::missing(type), Bound::missing(type),
                    range.call(signature, Members(operands, &Interval::range))};
    const bool spelled = definition.syntax.form != Syntax::Form::none;
    if (spelled && holds(every(operands, &Interval::is_point) && !result.range.is_single())) {
        if (std::optional<Bound> point = own_bound(signature, operands)) {
            // Nothing in it varies, so it is as good as a Param.
            point->affine = true;
            return {type, *point, *point, result.range};
        }
    }
    if (definition.bounds && !holds(every(operands, &Interval::is_constant))) {
        Bounds bounds = definition.bounds(signature, operands);
        result.lo = bounds.lo.present.is_false() ? result.lo : std::move(bounds.lo);
        result.hi = bounds.hi.present.is_false() ? result.hi : std::move(bounds.hi);
    }
    return result;
}

} // namespace boundsmith
