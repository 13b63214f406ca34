// bound_small_allocations asks for the constant bounds of every let and loop, and reads only those that an
// allocation's size names. Most of a lowering's queries are of that kind.
#pragma once

#include <Halide.h>

#include <unordered_set>

namespace boundsmith {

// While one lives, it says which of this thread's queries about a statement's lets and loops matter.
class AllocationNames {
public:
    explicit AllocationNames(const Halide::Internal::Stmt &stmt);
    AllocationNames(const AllocationNames &) = delete;
    AllocationNames &operator=(const AllocationNames &) = delete;
    ~AllocationNames();

    // Whether the expression is a let's value or a loop's bound that no allocation depends on.
    static bool is_unused(const Halide::Expr &expr);

private:
    std::unordered_set<const void *> used_;
    const AllocationNames *outer_;
};

} // namespace boundsmith
