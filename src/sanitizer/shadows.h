// Which elements of a buffer hold garbage. A value's taint is 0 if it is sound, and else the number of the
// load that it came from. A buffer's shadow has the taint of each element, or the type's greatest value for
// one that was never stored. In a fold, another twin has the coordinate that each element was stored for.
#pragma once

#include "src/sanitizer/ir_forms.h"
#include "src/sanitizer/storage.h"

namespace boundsmith::sanitizer {

// Taints that are undefined stand for 0.
Expr either_taint(const Expr &a, const Expr &b);

class Shadows {
public:
    Shadows(Twins &twins, const Halide::Target &target, size_t most_origins);

    Expr taint(size_t origin) const;
    Expr or_clean(const Expr &taint) const { return taint.defined() ? taint : ir::make_zero(type_); }

    // `to_clear` are the places that start as never stored or, if it `starts_computed`, as sound.
    Stmt around(const Storage &storage, Halide::MemoryType memory, const std::optional<Box> &to_clear,
                bool starts_computed, const Stmt &body);
    // Marks as sound the part of these places that the storage holds.
    Stmt as_computed(const Storage &storage, Box places) const;
    // The names of the twins that a buffer has had.
    const std::set<std::string> &twins_of(const std::string &buffer) { return made_[buffer]; }

    // Origins are numbered in the order of the program, so a later load keeps an earlier one's number.
    Expr taint_of_load(const Storage &storage, const Site &site, size_t origin, const Expr &guard) const;
    Expr stored_taint(const Storage &storage, const Site &site) const;
    // Other threads may be updating an `atomic` site, so it is written only if it changes.
    void store(const Storage &storage, const Site &site, const Expr &taint, const Expr &predicate,
               bool is_atomic, Steps &steps) const;

private:
    Twins &twins_;
    Halide::Type type_;
    std::map<std::string, std::set<std::string>> made_;
};

} // namespace boundsmith::sanitizer
