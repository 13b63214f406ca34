#pragma once

#include "src/engine/environment.h"

namespace boundsmith {

// Keeps the ends of a long chain of lets small. An end that grows is simplified, and one that stays large
// gets a name, so that no part of it is simplified twice.
class Abbreviations {
public:
    Interval shortened(Interval interval);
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

    std::vector<Named> named_;
    std::unordered_map<std::string, size_t> by_name_;
    std::map<Expr, size_t, Halide::Internal::IRDeepCompare> by_value_;
};

// The same value, by Halide's simplifier.
End simplified(End end);

// Gives the two ends one node if they are written alike, so that the rules see a point.
Interval unified(Interval interval);

} // namespace boundsmith
