#pragma once

#include "rules/core/rule.h"
#include "rules/core/syntax.h"

namespace boundsmith {

// An operator of Halide's IR: what it means, and its bounds. It is three rules under one name.
class Operator {
public:
    static constexpr size_t max_operands = 3;

    struct Definition {
        std::string name;
        Syntax syntax{};
        std::vector<Signature> signatures;
        Theory theory = Theory::arithmetic;
        // Whether it makes an affine bound of affine bounds.
        bool affine = false;
        // For an operator that can trap or must stay in place: where it may be copied into a bound.
        // Any other is its own bound whenever nothing in it varies.
        Function<Cond, Range> hoistable{};
        Function<Meaning, Num> meaning;
        // The whole rule when every bound is constant, and the fall-back for a missing bound otherwise.
        Function<Range, Range> range;
        Function<Bounds, Interval> bounds{};
        Premise premise = nullptr;
    };

    explicit Operator(Definition defined_as);
    Operator(const Operator &) = delete;
    Operator &operator=(const Operator &) = delete;
    ~Operator();

    // Every operator of the program, in no particular order.
    static const std::vector<const Operator *> &all();

    const Definition definition;
    const RangeRule range;
    // The operator applied to bounds.
    const BoundRule at;
    const IntervalRule interval;

    // Whether it has a rule, and so a proof, at these types.
    bool accepts(const Signature &signature) const;
    Interval bound(const Signature &signature, std::span<const Interval> operands) const;

    template <std::same_as<Interval>... Intervals>
    Interval operator()(Type result, const Intervals &...operands) const {
        return bound({result, {operands.type...}}, std::array{operands...});
    }
    template <std::same_as<Range>... Ranges>
    Range range_at(const Signature &signature, const Ranges &...operands) const {
        return range.call(signature, std::array{operands...});
    }
    template <std::same_as<Num>... Nums>
    Meaning meaning_at(const Signature &signature, const Nums &...operands) const {
        return definition.meaning(signature, std::array{operands...});
    }

    // The operator applied to bounds, taking as given that it is defined there.
    template <std::same_as<Bound>... Operands>
    Bound assuming(const Assumption &assumption, Type result, const Operands &...operands) const {
        return at.assuming(assumption, {result, {operands.type...}}, std::array{operands...});
    }

private:
    Bound build(const Signature &signature, std::span<const Bound> operands) const;
    std::optional<Bound> own_bound(const Signature &signature, std::span<const Interval> points) const;
    Interval unsettled(const Signature &signature, std::span<const Interval> operands) const;
};

// The meaning and the rule of another operator, under a new name. The caller adds the signatures.
Operator::Definition forwarding_to(const Operator &other, std::string name, Site site);

// For `hoistable`.
inline Cond never(const Signature & /*signature*/, std::span<const Range> /*operands*/) {
    return false;
}

// Makes the range and the bounds of an interval agree, each taking what the other knows.
extern const IntervalRule settle;

} // namespace boundsmith
