#pragma once

#include "src/bounds/environment.h"

namespace boundsmith {

// Keeps the ends of a long chain of lets small, by giving them names of their own.
class Abbreviations {
public:
    enum class Policy : uint8_t {
        // An end that grows is simplified, and one that stays large is named, so no part is simplified twice.
        large_ends,
        // Halide's solver expects that of an expression's bounds, and fails on what the simplifier makes of
        // two lets' ends side by side.
        varying_ends,
    };

    explicit Abbreviations(Policy policy = Policy::large_ends) : policy_(policy) {}

    bool simplifies() const { return policy_ == Policy::large_ends; }
    Deduced shortened(Deduced bounds);
    // Whether an end is large, or stands for one that is.
    bool is_large(const End &end) const;
    // As an expression that stands alone, with a let for each name that it needs.
    Expr spelled_out(const Expr &end) const;

private:
    struct Named {
        std::string name;
        Expr value;
    };

    End shortened(End end);
    Expr name_for(const Expr &value);
    void collect_names(const Expr &expr, std::set<size_t> &found) const;

    Policy policy_;
    std::vector<Named> named_;
    std::unordered_map<std::string, size_t> by_name_;
    std::map<Expr, size_t, Halide::Internal::IRDeepCompare> by_value_;
};

} // namespace boundsmith
