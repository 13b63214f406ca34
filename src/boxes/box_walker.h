// The regions that an expression or a statement reads and writes.
#pragma once

#include "src/bounds/value_table.h"
#include "src/boxes/deduced_box.h"

namespace boundsmith {

struct BoxQuery {
    bool reads;
    bool writes;
    // Empty for every name.
    std::string_view only;
    const IntervalScope &scope;
    const FuncValueBounds &func_bounds;
};

std::map<std::string, Box> find_boxes(const Expr &expr, const BoxQuery &query);
std::map<std::string, Box> find_boxes(const Halide::Internal::Stmt &stmt, const BoxQuery &query);

} // namespace boundsmith
