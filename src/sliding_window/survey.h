// What one loop's body computes, and how each region and each condition there depends on the loop.
#pragma once

#include "src/ir/funcs.h"
#include "src/ir/productions.h"

#include <deque>
#include <unordered_set>

namespace boundsmith::sliding {

namespace ir = Halide::Internal;

// A value in the body. Bounds inference gives one name many meanings, so each use is tied to its let here.
struct Value {
    // Null unless it is a let's.
    const ir::LetStmt *let = nullptr;
    std::string name;
    // Undefined for the variable of a loop.
    Expr expr;
    std::vector<const Value *> uses;
    // Whether it mentions the loop's variable, however indirectly.
    bool varies = false;
    // Whether it has no effect, and could be worked out for any other iteration.
    bool is_steady = true;
    mutable std::optional<Expr> in_full;
};

// In terms of loop variables and of what is defined outside the loop. Undefined if that is too long.
Expr expanded(const Value &value);

struct Span {
    const Value *min;
    const Value *max;
};

// A place where a Func is produced.
struct Site {
    const ir::ProducerConsumer *node;
    ir::Function func;
    // For each stage, and in that for each dimension.
    std::vector<std::vector<Span>> regions;
    // What encloses it, inside the loop.
    std::vector<const ir::IRNode *> path;
    std::vector<std::string> inner_loops;
    // The limits of the loops on that path, and the conditions.
    std::vector<const Value *> controls;
    // Whether an iteration that gets here may follow one that did not.
    bool may_be_skipped = false;
    bool has_unsteady_lets = false;
    // The extents of its own unrolled and vectorized loops, where they vary.
    std::vector<std::pair<const ir::For *, const Value *>> rigid_loops;
};

// What holds around a loop.
struct Outside {
    // The value of each let that is a constant, and otherwise an undefined Expr.
    ir::Scope<Expr> constants;
    // Neither a kernel nor a vector can fail an assertion.
    bool can_assert = true;
};

class Survey {
public:
    Survey(const ir::For &surveyed, const Outside &around, const FuncsByName &funcs);

    const ir::For &loop;
    const Outside &outside;
    // Producers come before their consumers. Inner loops whose range varies are not entered.
    std::deque<Site> sites;
    // How many places produce each Func, in those loops too.
    std::map<std::string, int> productions;
    std::unordered_set<std::string> let_names;

private:
    class Walker;
    std::deque<Value> values_;
};

} // namespace boundsmith::sliding
