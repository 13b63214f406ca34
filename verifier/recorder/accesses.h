// Finds the accesses in a statement, with no help from either engine.
#pragma once

#include "verifier/recorder/obligation_writer.h"

namespace boundsmith {

struct AccessKinds {
    bool reads;
    bool writes;
};
using AccessVisitor = std::function<void(
    const std::string &func, const std::vector<Expr> &site, const std::vector<Enclosure> &around)>;

void for_each_access(const Halide::Internal::Stmt &stmt, std::vector<Enclosure> around, AccessKinds kinds,
                     const AccessVisitor &visit);

// The Funcs that are read inside an index, each with what is believed of it.
std::vector<std::string>
index_funcs_in(const Halide::Internal::Stmt &stmt, const Halide::Internal::FuncValueBounds &table);

} // namespace boundsmith
