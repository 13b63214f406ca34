// The only kind of interval that a walk or a region holds. Nothing converts an Interval to one, and its
// bounds cannot be assigned, so each bound is the program's own text, the caller's, or the result of a proved
// rule.
#pragma once

#include "rules/core/operator.h"

namespace boundsmith {

class Deduced {
public:
    Deduced() = default;

    const Interval &operator*() const { return interval_; }
    const Interval *operator->() const { return &interval_; }

    // The operands of one rule.
    class Operands {
    public:
        void push_back(const Deduced &operand) { intervals_.at(count_++) = *operand; }

    private:
        friend class Deduced;

        std::array<Interval, Operator::max_operands> intervals_;
        size_t count_ = 0;
    };

    static Deduced by(const Operator &op, const Signature &signature, const Operands &operands) {
        return Deduced(op.bound(signature, {operands.intervals_.data(), operands.count_}));
    }
    static Deduced by(const IntervalRule &rule, const Signature &signature, const Operands &operands) {
        return Deduced(settle(rule.call(signature, {operands.intervals_.data(), operands.count_})));
    }
    template <std::same_as<Deduced>... Rest>
    static Deduced by(const Operator &op, Type result, const Rest &...operands) {
        return Deduced(op(result, *operands...));
    }
    template <std::same_as<Deduced>... Rest>
    static Deduced by(const IntervalRule &rule, Type result, const Rest &...operands) {
        return Deduced(settle(rule(result, *operands...)));
    }
    // For a rule that only adjusts its first operand, whose bounds must then stay as the rule left them.
    template <std::same_as<Deduced>... Rest>
    Deduced adjusted(const IntervalRule &rule, const Rest &...others) const {
        return Deduced(rule(interval_, *others...));
    }

    // These forget: all but the range, or the range and the bounds that are not named.
    Deduced without_bounds() const;
    Deduced with_only(bool lower, bool upper) const;

    // These spell the same values another way, and are the steps that no proof covers.
    // By Halide's simplifier.
    Deduced simplified(bool lower = true, bool upper = true) const;
    // With one node for both bounds if they are written alike, so that the rules see a point.
    Deduced unified() const;
    // With the nodes of `other` where they are written alike, so that the rules see one bound.
    Deduced sharing_with(const Deduced &other) const;
    // With a constant limit on a saturating cast moved inside it. The simplifier would otherwise take the
    // cast out from under its limit, and subtract it.
    Deduced with_limits_inside_casts() const;
    // A point, as the expression whose value it is.
    void spell_as(const Expr &node) { interval_.lo.node = interval_.hi.node = node; }
    // The intersection with a limit. Given a likely tag, the old bounds get it, for loop partitioning.
    Deduced within(const Deduced &limit, const Halide::Internal::Call *tag) const;

private:
    // The first gives a let's name to a bound. The second makes leaves.
    friend class Abbreviations;
    friend struct Leaf;

    explicit Deduced(Interval interval) : interval_(std::move(interval)) {}

    Interval interval_;
};

static_assert(!std::is_constructible_v<Deduced, Interval>);

// The same value, by Halide's simplifier.
Bound simplified(Bound bound);

} // namespace boundsmith
