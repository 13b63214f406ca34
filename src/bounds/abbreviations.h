#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Keeps the bounds of a long chain of lets small, by giving them names of their own.
class Abbreviations {
public:
    enum class Policy : uint8_t {
        // A bound that grows is simplified, and one that stays large is named, so no part is simplified
        // twice.
        large_bounds,
        // Halide's solver expects that of an expression's bounds, and fails on what the simplifier makes of
        // two lets' bounds side by side.
        varying_bounds,
    };

    explicit Abbreviations(Policy policy = Policy::large_bounds) : policy_(policy) {}

    bool simplifies() const { return policy_ == Policy::large_bounds; }
    Deduced shortened(Deduced bounds);
    // Whether a bound is large, or stands for one that is.
    bool is_large(const Bound &bound) const;
    // As an expression that stands alone, with a let for each name that it needs.
    Expr spelled_out(const Expr &bound) const;

private:
    struct Named {
        std::string name;
        Expr value;
    };

    Bound shortened(Bound bound);
    Expr name_for(const Expr &value);
    void collect_names(const Expr &expr, std::set<size_t> &found) const;

    Policy policy_;
    std::vector<Named> named_;
    std::unordered_map<std::string, size_t> by_name_;
    std::map<Expr, size_t, Halide::Internal::IRDeepCompare> by_value_;
};

} // namespace boundsmith
