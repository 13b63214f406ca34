// Whether a read of a Func is sure to give a value that lies within the Func's bounds. Halide computes a
// Func where the algorithm needs it, but a schedule can read it elsewhere too, and gets garbage there.
#pragma once

#include "src/func_value_bounds/value_bounds.h"

namespace boundsmith {

// Follows a statement in the order in which it runs. A read is valid only if each step of this argument
// holds:
//  1. it runs after the Func was produced, through statements that run in order, and its value is used;
//  2. the loops between keep to their regions, so its site lies in the region that was produced;
//  3. each site of that region holds what the Func's definition gives;
//  4. the bounds of that definition are proved, and so were those of any read that they lean on.
class ValidReads {
public:
    ValidReads(const FuncsByName &funcs, const FuncValueBounds &table) : funcs_(funcs), table_(table) {}

    void enter(const Halide::Internal::Stmt &stmt);
    void leave(const Halide::Internal::Stmt &stmt);

    struct Verdict {
        // The first three steps hold.
        bool is_computed;
        // And the last.
        bool is_valid;
    };
    // `may_be_unused` if the read happens whether or not its value is wanted, as in an arm of a select.
    Verdict judge(const Halide::Internal::Call &read, bool may_be_unused);
    // The Func being produced leaves some sites as they were.
    void note_undef();
    bool is_producing(const std::string &func) const;

private:
    struct Producer {
        std::string name;
        bool keeps_to_its_region;
        bool leads_its_inner_funcs;
        int open_loops = 0;
    };

    void begin_stage(const std::string &loop);
    bool runs_in_order() const;
    bool keeps_to_region_of(const std::string &func) const;

    const FuncsByName &funcs_;
    const FuncValueBounds &table_;
    // Every Func but the outputs.
    std::set<std::string> realized_;
    std::set<std::string> sliding_;
    std::vector<Producer> producers_;
    // For each Func that is ready, how many producers enclose its own.
    std::map<std::string, size_t> ready_at_;
    // The Funcs that hold what their definitions give, and those that did so from valid reads alone.
    std::set<std::string> complete_;
    std::set<std::string> ideal_;
    std::set<std::string> seen_;
    int unknown_statements_ = 0;
};

} // namespace boundsmith
