#pragma once

#include "src/bounds/walker.h"

namespace boundsmith {

// Works out a guard's limits: it takes the condition apart into comparisons, and follows each one inwards
// through the arithmetic on its two sides.
class Narrower {
public:
    Narrower(Walker &walker, Guard &guard) : walker_(walker), guard_(guard) {}

    void run();

private:
    // Where a part of the condition stands.
    struct Context {
        const Binding *scope;
        const Halide::Internal::Call *tag;
        bool funcs_stand_still;
        // Whether to narrow what does not vary.
        bool narrows_points = false;
        // Whether it may be the guard of a split's tail, whose limits must stay plain to cancel.
        bool is_tail = false;
    };

    void assume(const Expr &condition, bool truth, Context context);
    void assume_either(const Expr &a, const Expr &b, bool truth, Context context);
    template <class Learn>
    void learn_inside(const Expr &node, Context context, Learn learn);
    bool opens(const Expr &node) const;
    void assume_comparison(const Expr &condition, bool truth, Context context);
    void assume_order(const Expr &low, const Expr &high, bool strict, Context context);
    void assume_equality(const Expr &a, const Expr &b, bool truth, Context context);
    void limit(const Expr &subject, const Bounded &bounded, const Deduced &to, Context context);
    void limit_operands(const Expr &subject, const Deduced &to, Context context);
    void record(const Binding *variable, const Expr &subject, const Bounded &bounded, const Deduced &to,
                Context context);
    Bounded bound(const Expr &expr, Context context);
    void begin_comparison(const Bounded &a, const Bounded &b, Context &context);
    bool may_overflow(Type type, Context context) const;
    Deduced as_limit(const Deduced &other, Context context) const;
    std::vector<Limit> take_since(size_t count);

    Walker &walker_;
    Guard &guard_;
    uint64_t comparison_ = 0;
    // What the two sides of that comparison were computed from.
    Sources compared_ = 0;
    // A condition can be a large shared graph, of which only so much is looked at.
    int steps_left_ = 128;
};

// The subject, cut to a limit. Under a likely tag the old bounds get the tag, for loop partitioning.
Bounded within(Bounded subject, const Deduced &limit, Sources doubts, const Halide::Internal::Call *tag);

} // namespace boundsmith
