// Enforces max_nesting, on the way down through the text and on the way up through the tree.
#pragma once

#include <Halide.h>

#include <map>

namespace boundsmith::parser {

// One level of the parser's own recursion, counted for as long as this object lives.
class NestingLevel {
public:
    NestingLevel(int &depth, size_t position);
    ~NestingLevel() { depth_--; }
    NestingLevel(const NestingLevel &) = delete;
    NestingLevel &operator=(const NestingLevel &) = delete;

private:
    int &depth_;
};

// Measures the trees themselves: a chain such as a + b + c deepens one without any recursion in
// the parser, and clamp adds two levels at once.
class TreeHeights : private Halide::Internal::IRGraphVisitor {
public:
    // Visits only the nodes that are new since the last call.
    void check(const Halide::Expr &tree, size_t position);

private:
    using IRGraphVisitor::include;
    void include(const Halide::Expr &child) override;

    std::map<Halide::Expr, int, Halide::ExprCompare> heights_;
    int tallest_child_ = 0;
};

} // namespace boundsmith::parser
