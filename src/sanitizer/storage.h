// The buffers that are in scope, and the twins that hold what the sanitizer knows of each element.
#pragma once

#include "src/ir/funcs.h"
#include "src/sanitizer/faults.h"

namespace boundsmith::sanitizer {

struct Site {
    // What the buffer is indexed by, and the program's coordinates. They differ in a fold and in a ring.
    std::vector<Expr> place;
    std::vector<Expr> coordinates;
};

struct Storage {
    std::string name;
    // Undefined for an input.
    ir::Function func{};
    // Of places, and of coordinates.
    Box held{};
    Box valid{};
    Box computed{};
    // Undefined if it is sure to be allocated.
    Expr exists{};
    // The factor of each dimension that is folded, and whose coordinates are known.
    std::map<size_t, Expr> folds{};
    bool is_allocation = false;
    bool is_folded = false;
    bool has_shadow = false;

    Access access(const Site &site) const;
    Expr is_outside(const Site &site) const;
    Site site_at(const std::vector<Expr> &coordinates) const;
};

// An element of a Func's tuple is a buffer of its own.
std::string buffer_name(const ir::Function &func, int element);
std::string func_name(const std::string &buffer);

// The body is given a variable for each dimension.
Stmt for_each_point(const Box &box, const std::function<Stmt(const std::vector<Expr> &)> &body);

// A twin is a buffer of the same shape as another, whose name it extends.
class Twins {
public:
    Stmt realize(const Storage &storage, const std::string &suffix, Halide::Type type,
                 Halide::MemoryType memory, const Stmt &body);
    static Stmt fill(const Storage &storage, const std::string &suffix, const Box &places, const Expr &value);
    static Expr read(const Storage &storage, const std::string &suffix, Halide::Type type, const Site &site);
    static Stmt write(const Storage &storage, const std::string &suffix, const Site &site, const Expr &value,
                      const Expr &predicate);

    // Flattening wants a Function for each.
    FuncsByName funcs;
};

} // namespace boundsmith::sanitizer
