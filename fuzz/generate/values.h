// The expressions of random pipelines. None can overflow, wherever Halide may evaluate it.
#pragma once

#include "fuzz/cases/case.h"
#include "fuzz/generate/draw.h"

namespace boundsmith::fuzz {

// Where a value lies, by the proved range rules.
struct Reach {
    // Anywhere that a run may go. This rules out overflow.
    Range far;
    // Near the origin. This keeps regions small.
    Range near;

    static Reach of(const Range &range) { return {range, range}; }
};

// Something to read.
struct Source {
    std::string name;
    Type type;
    size_t dimensions = 1;
    // Whether its values make good indices.
    bool is_index = false;
    // Where alone it may be read, if not everywhere.
    Region only;
};

class Values {
public:
    explicit Values(Draw &draw) : draw_(draw) {}

    std::vector<Source> sources;
    std::vector<Expr> params;
    // The variables of the stage that is being written.
    std::vector<Expr> coordinates;
    // By the name of a variable or a source.
    std::map<std::string, Reach> reaches;

    // Nothing, if it may be undefined.
    std::optional<Reach> reach_of(const Expr &expr) const;

    Type integer_type();
    Expr value(Type type, int depth);
    // A value of this type that depends on `operand`.
    Expr involving(const Expr &operand, Type type, int depth);
    Expr index(size_t dimension, int depth);
    Expr condition(int depth);
    Expr read(const Source &source, int depth);
    // Nothing, if it may be undefined.
    std::optional<Expr> checked(const Expr &expr) const;

private:
    Expr literal(Type type);
    Expr leaf(Type type, int depth);
    Expr converted(const Expr &expr, Type type);
    Expr shift_amount(Type type, size_t dimension);
    Expr lesser_operand(Type type, int depth);
    Expr operation(Type type, int depth, const Expr &operand);
    Expr coordinate(size_t dimension);
    Expr small_term();
    Expr affine_index(size_t dimension);
    Expr guarded_index(size_t dimension, int depth);
    Expr any_index(size_t dimension, int depth);
    // An int32 of a small range, made from any value.
    Expr tamed(const Expr &expr);
    // Now and then with a promise about it, which is true everywhere.
    Expr promised(const Expr &index);

    Draw &draw_;
};

// Builds the node as it is, where Halide's operators would fold it or match its types.
template <class Node>
Expr make(const std::array<Expr, 2> &operands) {
    return Node::make(operands[0], operands[1]);
}

} // namespace boundsmith::fuzz
