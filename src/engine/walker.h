// Applies the rules to an expression, from the leaves up.
#pragma once

#include "src/binding/operation.h"

#include <unordered_map>
#include <unordered_set>

namespace boundsmith {

using HalideInterval = Halide::Internal::Interval;
using IntervalScope = Halide::Internal::Scope<HalideInterval>;

// Told of each node once its bounds are known, with the name of the rule that gave them.
using StepListener = std::function<void(const Expr &node, std::string_view rule, const Interval &result)>;

// Ends are shared by pointer and hold no let of ours, so no name can be captured. It keeps its own stack,
// and bounds a shared node once for as long as the variables in it keep their meaning.
class Walker {
public:
    // In constant mode no variable, load or call is its own bound.
    Walker(const IntervalScope &scope, const Halide::Internal::FuncValueBounds &func_bounds,
           bool constant_mode, StepListener listener = {})
        : scope_(scope), func_bounds_(func_bounds), constant_mode_(constant_mode),
          listener_(std::move(listener)) {}

    Interval bound(const Expr &expr);

private:
    // The enclosing lets that a result depends on, counted from 1 at the outermost.
    struct Levels {
        size_t outermost = SIZE_MAX;
        size_t innermost = 0;

        bool empty() const { return innermost == 0; }
        void include(const Levels &other) {
            outermost = std::min(outermost, other.outermost);
            innermost = std::max(innermost, other.innermost);
        }
    };
    struct Result {
        Interval interval;
        // Whether nothing in the node varies, and it may be copied into a bound as it stands.
        bool invariant = false;
        Levels levels{};
    };
    struct Frame {
        Expr node;
        std::optional<Operation> operation;
        std::vector<Expr> children;
        size_t visited = 0;
    };
    struct Binding {
        Result value;
        // The level of the binding that this one hides, or 0.
        size_t hides;
        size_t made_at;
        // When a let that is still in force last hid a free name, and last hid another let. A result from
        // before then may have read the name that was hidden.
        size_t hid_free_name_at;
        size_t hid_let_at;
    };
    struct Remembered {
        Expr node;
        Result result;
        size_t made_at;
    };

    void enter(const Expr &node);
    void leave(const Frame &frame);
    Result variable(const Halide::Internal::Variable &variable);
    Result combine(const Frame &frame, std::span<const Result> children, std::string_view &rule) const;
    void bind(const std::string &name, const Result &value);
    void unbind(const std::string &name, Levels &levels);
    const Result *recall(const Expr &node) const;

    const IntervalScope &scope_;
    const Halide::Internal::FuncValueBounds &func_bounds_;
    bool constant_mode_;
    StepListener listener_;

    std::vector<Frame> frames_;
    std::vector<Result> results_;
    std::vector<Binding> bindings_;
    std::unordered_map<std::string, size_t> level_of_;
    std::unordered_map<std::string, Interval> scoped_;
    std::unordered_set<std::string> free_names_;
    std::unordered_map<const void *, Remembered> remembered_;
    size_t clock_ = 0;
};

} // namespace boundsmith
