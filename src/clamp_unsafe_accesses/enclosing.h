#pragma once

#include <Halide.h>

namespace boundsmith {

// The loops, lets and conditions around a place in a statement, outermost first.
class Enclosing {
public:
    struct Level {
        const Halide::Internal::For *loop = nullptr;
        // Of a let. With no loop and no let, it is a condition.
        const std::string *name = nullptr;
        const Halide::Expr *value = nullptr;
    };

    size_t depth() const { return levels_.size(); }
    void enter(const Level &level) { levels_.push_back(level); }
    void leave() { levels_.pop_back(); }

    // A loop at or below `depth` whose variable is a term of the index, and over which all else here stays
    // the same. So the index takes each of that loop's offsets from one base. Null if there is none.
    const Halide::Internal::For *loop_of_taps(const Halide::Expr &index, size_t depth) const;

private:
    bool stands_still(const Halide::Expr &base, size_t loop_depth) const;

    std::vector<Level> levels_;
};

} // namespace boundsmith
