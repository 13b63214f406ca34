// Applies the rules to an expression, from the leaves up.
#pragma once

#include "src/bounds/abbreviations.h"
#include "src/bounds/deep_stack.h"
#include "src/bounds/settings.h"
#include "src/bounds/shared_nodes.h"
#include "src/bounds/value_table.h"
#include "src/ir/operation.h"

namespace boundsmith {

// Told of each node once its bounds are known, with the name of the rule that gave them.
using StepListener = std::function<void(const Expr &node, std::string_view rule, const Interval &result)>;

struct WalkOptions {
    // No variable, load or call is its own bound.
    bool constant_mode = false;
    bool casts_fit = settings().casts_fit;
    // Whether to do without every hope, so that the bounds hold whatever the operands are.
    bool firm = false;
    // Whether Halide will solve the bounds for a variable that is free here.
    bool is_for_solving = false;
    StepListener listener{};
    // If given, it shortens the bounds of each let.
    Abbreviations *abbreviations = nullptr;
};

// The expression that each operand is, given that all are points.
std::vector<Expr> points_of(std::span<const Bounded> operands);

// Bounds are shared by pointer and mention only names that are free in the whole query, so none is captured.
class Walker {
public:
    Walker(const IntervalScope &scope, const FuncValueBounds &func_bounds, WalkOptions options = {})
        : environment_(scope), func_bounds_(func_bounds), options_(std::move(options)) {}

    Bounded bound(const Expr &expr, Place place = {});

    Environment &environment() { return environment_; }
    // Binds a name to bounds that are known already.
    void bind(std::string_view name, Bounded value, Place &place);
    // Takes these as the bounds of every call of that tuple element, whatever the table says.
    void suppose(const std::string &func, int element, const Bounded &bounds);

    // The place inside a guard. Past a depth, conditions are no longer followed.
    static Place under(Guard &guard);

private:
    friend class Narrower;
    // The limits on one subject, latest first, and whether others may have narrowed what it is made of.
    struct Limits {
        std::vector<const Limit *> own;
        bool stale = false;
    };

    Bounded visit(const Expr &node, Place place);
    Bounded visit_shared(const Expr &node, Place place);
    Bounded visit_limited(const Expr &node, Place place);
    Bounded visit_compound(const Expr &node, Place place);
    Bounded visit_let(const Expr &node, Place place);
    Bounded visit_other(const Expr &node, Place place);
    Bounded visit_func(const Halide::Internal::Call &call, Place place);
    Bounded
    finish(const Expr &node, std::string_view rule, Bounded result, std::span<const Bounded> children) const;
    std::optional<Deduced> as_remainder(const Expr &node, Place place);

    // In operations.cpp.
    Bounded visit_operation(const Expr &node, const Operation &operation, Place place);
    Bounded
    visit_operand(const Expr &node, const Operation &operation, size_t index, bool is_decided, Place place);
    // What bounded an operation: a rule, and what it adds to the operands' sources.
    struct Step {
        std::string_view rule;
        Deduced interval;
        Sources sources = 0;
        bool may_stand = false;
    };
    std::optional<Step>
    by_idiom(const Expr &node, const Operation &operation, std::span<const Bounded> operands, Place place);
    Step
    by_own_rule(const Expr &node, const Operation &operation, std::span<const Bounded> operands, Place place);
    Bounded with_doubts(const Operation &operation, std::span<const Bounded> operands, Bounded result) const;

    // In variables.cpp.
    Bounded variable(const Halide::Internal::Variable &variable, Place place);
    Bounded value_of(Binding &binding, const Halide::Internal::Variable &variable, Place place);
    const Bounded &base_of(Binding &binding, const Halide::Internal::Variable &variable);
    Bounded loop_variable(const Halide::Internal::For &loop, Place place);
    Bounded let_value(const Binding &binding, Place place);
    bool means_the_same(const Expr &expr, const Binding *here, const Binding *there);
    uint64_t conditions_at(Place place);
    template <class IsOwn>
    static Limits
    limits_at(Place place, const Guard *until, const Bounded &subject, uint32_t position, IsOwn is_own);
    template <class Again>
    Bounded narrowed(const Limits &limits, const Bounded &otherwise, Again again);

    // Narrowing bounds some nodes again, under new conditions. That work is paid for by nodes that are
    // bounded for the first time, and stops when the credit does, so a walk stays linear.
    static constexpr int opening_credit = 256;
    static constexpr int credit_per_node = 8;
    int64_t credit_ = opening_credit;
    bool repeating_ = false;
    // What Halide lowers an operator to may hold that operator again.
    bool is_in_a_lowering_ = false;
    // Halide asks again about each answer as it solves a condition, so the cost of narrowing would compound.
    int64_t arms_left_when_solving_ = 4;

    Environment environment_;
    SharedNodes shared_{environment_};
    DeepStack stack_;
    const FuncValueBounds &func_bounds_;
    std::map<std::pair<std::string, int>, Bounded> func_values_;
    WalkOptions options_;
};

} // namespace boundsmith
