#include "verifier/parser/nesting.h"

#include "verifier/parser/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace boundsmith::parser {
namespace {

void check_depth(int depth, size_t position) {
    if (depth > max_nesting) {
        throw ParseError(
            position, fmt::format("the expression nests deeper than the limit of {} levels", max_nesting));
    }
}

} // namespace

NestingLevel::NestingLevel(int &depth, size_t position) : depth_(depth) {
    check_depth(depth_ + 1, position);
    depth_++;
}

void TreeHeights::check(const Halide::Expr &tree, size_t position) {
    tallest_child_ = 0;
    include(tree);
    check_depth(tallest_child_, position);
}

void TreeHeights::include(const Halide::Expr &child) {
    const auto [entry, is_new] = heights_.try_emplace(child, 0);
    if (is_new) {
        const int tallest_sibling = std::exchange(tallest_child_, 0);
        child.accept(this);
        entry->second = std::exchange(tallest_child_, tallest_sibling) + 1;
    }
    tallest_child_ = std::max(tallest_child_, entry->second);
}

} // namespace boundsmith::parser
