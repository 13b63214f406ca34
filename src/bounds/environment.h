// What is in force at a place in the IR: the names that are bound there, and the conditions known to hold.
#pragma once

#include "src/bounds/deduced.h"

#include <deque>
#include <unordered_map>

namespace boundsmith {

using HalideInterval = Halide::Internal::Interval;
using IntervalScope = Halide::Internal::Scope<HalideInterval>;

// What a result was computed from. Variables share the low bits, so a set bit means only "perhaps".
using Sources = uint64_t;
namespace sources {
inline constexpr Sources func_arguments = Sources{1} << 63;
inline constexpr Sources func_values = Sources{1} << 62;
inline constexpr Sources modulo = Sources{1} << 61;
// An assumption that a correct program may break, so the value may lie outside its bounds.
inline constexpr Sources hope = Sources{1} << 60;
// The user's word: a promise, or that a sum does not overflow. Under a clamp it becomes a hope.
inline constexpr Sources users_word = Sources{1} << 59;
// A float that may be infinite or NaN.
inline constexpr Sources not_finite = Sources{1} << 58;
// A value that may have changed since a Func was computed from it: a tagged Param, or a read of an input.
inline constexpr Sources changeable = Sources{1} << 57;
// A value that may lie anywhere in its type, as no coordinate of a real buffer does.
inline constexpr Sources extreme = Sources{1} << 56;
// The result of abs or absd.
inline constexpr Sources magnitude = Sources{1} << 55;
// A float that may lie a rounding outside its bounds.
inline constexpr Sources rounded = Sources{1} << 54;
// A read of a Func whose bounds rest on a hope, and so does any promise that the clamp pass made of it.
inline constexpr Sources hoped_read = Sources{1} << 53;
// A value under a likely tag, as the start of a shifted tile is.
inline constexpr Sources likely = Sources{1} << 52;
inline constexpr Sources doubts = hope | users_word | not_finite | changeable;
inline constexpr int variable_bits = 52;
inline constexpr Sources variables = (Sources{1} << variable_bits) - 1;
} // namespace sources

// The bounds of a node, with what the walk needs to know about them.
struct Bounded {
    static constexpr uint32_t no_binding = UINT32_MAX;

    Deduced interval;
    // Whether nothing in the node varies, and it may be copied into a bound once its lets are substituted.
    bool invariant = false;
    // The position of the outermost binding that the node names.
    uint32_t outermost = no_binding;
    Sources sources = 0;
    // If a bound is missing: the smallest subexpression that lost it.
    const Halide::Internal::BaseExprNode *lost_at = nullptr;
};

inline bool is_point(const Bounded &bounded) {
    return bounded.interval->is_point().is_true();
}

struct Binding;
struct Guard;

struct Place {
    // The innermost binding in scope, or null.
    const Binding *scope = nullptr;
    // The innermost condition in force, or null.
    Guard *guard = nullptr;
    // Whether a modulo gets bounds that close in at run time.
    bool follows_periods = false;
};

// A let, a loop variable, an entry of the caller's scope or an argument of a summary. Its bounds are worked
// out when first asked for, since a query has no use for most of the lets that it passes.
struct Binding {
    struct Known {
        // Where it is defined, and under the conditions met since.
        Bounded base;
        std::optional<Bounded> narrowed{};
        uint64_t narrowed_for = 0;
    };

    std::string_view name;
    const Expr *value = nullptr;
    const Halide::Internal::For *loop = nullptr;
    bool is_statement = false;
    Place place{};
    std::unique_ptr<Known> known{};

    // From 1, on the stack of bindings. An entry of the caller's scope has 0.
    uint32_t position = 0;
    uint64_t serial = 0;
    // Every binding from this position up to it is in scope here, and so is what `before_run` sees.
    uint32_t run_start = 0;
    const Binding *before_run = nullptr;
    Binding *hides = nullptr;

    Sources bit() const { return Sources{1} << serial % sources::variable_bits; }
};

// A limit that a condition puts on a variable or a subexpression.
struct Limit {
    // Null if the subject is not a variable.
    const Binding *variable;
    Expr subject;
    const Binding *scope;
    Deduced interval;
    // The doubts about that interval.
    Sources doubts;
    // The likely tag on the condition, if any.
    const Halide::Internal::Call *tag;
    // Limits that come from one comparison share this.
    uint64_t comparison;
    // The subject under this limit and all before it.
    Bounded narrowed;
};

// A condition that holds, or fails, over part of the IR. Its limits too are worked out when first needed.
struct Guard {
    const Expr &condition;
    bool truth;
    Place outside;
    // A branch narrows even what does not vary, so that a region is empty when the branch is not taken.
    bool is_branch = false;
    // A likely tag in the region that a stage requires lets Halide partition its producers' loops. In a
    // statement's boxes it would only keep extents from cancelling.
    bool passes_tag_on = false;
    // Whether a Func gives the condition the same values as the code under it.
    bool funcs_stand_still = true;

    size_t depth = outside.guard == nullptr ? 1 : outside.guard->depth + 1;
    bool resolved = false;
    // Changes whenever the limits do.
    uint64_t serial = 0;
    std::vector<Limit> limits{};
};

// A let's value is bounded in its own scope, but at a time when inner names are bound. So the bindings
// form a stack in time and a tree in scope.
class Environment {
public:
    explicit Environment(const IntervalScope &callers) : callers_(callers) {}

    // Unbinds, on leaving, all that was bound since it was made.
    class Frame {
    public:
        explicit Frame(Environment &environment) : environment_(environment), size_(environment.size()) {}
        Frame(const Frame &) = delete;
        Frame &operator=(const Frame &) = delete;
        ~Frame() { environment_.shrink(size_); }

        uint32_t outer_size() const { return size_; }

    private:
        Environment &environment_;
        uint32_t size_;
    };

    // Moves `place` inside the new binding. The name and whatever it is bound to must outlive that.
    Binding &bind(std::string_view name, Place &place);
    Binding &bind(std::string_view name, const Expr &value, Place &place);
    // Null for a free name.
    Binding *find(const std::string &name, const Binding *scope);

    const IntervalScope &callers() const { return callers_; }
    uint32_t size() const { return static_cast<uint32_t>(stack_.size()); }
    uint64_t next_serial() { return ++serials_; }

private:
    void shrink(uint32_t size);

    const IntervalScope &callers_;
    std::deque<Binding> stack_;
    // The latest binding of each name, among the first `indexed_`.
    std::unordered_map<std::string_view, Binding *> latest_;
    uint32_t indexed_ = 0;
    std::unordered_map<const HalideInterval *, Binding> from_callers_;
    uint64_t serials_ = 0;
};

} // namespace boundsmith
