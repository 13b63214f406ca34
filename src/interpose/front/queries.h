// Halide's bounds queries, for the libraries that define them all in one way.
#pragma once

#include <Halide.h>

namespace Halide::Internal {

using Boxes = std::map<std::string, Box>;
using InScope = const Scope<Interval> &;
using Values = const FuncValueBounds &;
using Name = const std::string &;
using Names = const std::vector<std::string> &;
using Funcs = const std::map<std::string, Function> &;

} // namespace Halide::Internal

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BOUNDSMITH_OWN(Result, name, parameters) static_cast<Result(*) parameters>(&name)

#define BOUNDSMITH_BOX_QUERIES(QUERY, kind)                                                                  \
    QUERY(Boxes, boxes_##kind, (const Expr &e, InScope scope, Values values), (e, scope, values))            \
    QUERY(Boxes, boxes_##kind, (Stmt s, InScope scope, Values values), (s, scope, values))                   \
    QUERY(Box, box_##kind, (const Expr &e, Name name, InScope scope, Values values),                         \
          (e, name, scope, values))                                                                          \
    QUERY(Box, box_##kind, (Stmt s, Name name, InScope scope, Values values), (s, name, scope, values))

// All but compute_function_value_bounds, and the two that change an argument: merge_boxes and
// clamp_unsafe_accesses.
#define BOUNDSMITH_QUERIES(QUERY)                                                                            \
    QUERY(Interval, bounds_of_expr_in_scope, (const Expr &e, InScope scope, Values values, bool constant),   \
          (e, scope, values, constant))                                                                      \
    QUERY(Interval, find_constant_bounds, (const Expr &e, InScope scope), (e, scope))                        \
    QUERY(Expr, find_constant_bound, (const Expr &e, Direction direction, InScope scope),                    \
          (e, direction, scope))                                                                             \
    BOUNDSMITH_BOX_QUERIES(QUERY, required)                                                                  \
    BOUNDSMITH_BOX_QUERIES(QUERY, provided)                                                                  \
    BOUNDSMITH_BOX_QUERIES(QUERY, touched)                                                                   \
    QUERY(Box, box_union, (const Box &a, const Box &b), (a, b))                                              \
    QUERY(Box, box_intersection, (const Box &a, const Box &b), (a, b))                                       \
    QUERY(bool, boxes_overlap, (const Box &a, const Box &b), (a, b))                                         \
    QUERY(bool, box_contains, (const Box &a, const Box &b), (a, b))                                          \
    QUERY(Expr, span_of_bounds, (const Interval &bounds), (bounds))
// NOLINTEND(bugprone-macro-parentheses)
