// Whether a read of a Func is sure to give a value that lies within the Func's bounds. Halide computes a
// Func where the algorithm needs it, but a schedule can read it elsewhere too, and gets garbage there.
#pragma once

#include "src/engine/value_bounds.h"

namespace boundsmith {

// Follows a statement in the order in which it runs.
class ValidReads {
public:
    ValidReads(const FuncsByName &funcs, const FuncValueBounds &table) : funcs_(funcs), table_(table) {}

    void enter(const Halide::Internal::Realize &storage);
    void leave(const Halide::Internal::Realize &storage);
    void enter(const Halide::Internal::ProducerConsumer &stage);
    void leave(const Halide::Internal::ProducerConsumer &stage);

    struct Verdict {
        // The site lies in the region that was computed.
        bool is_computed;
        // And what it holds lies within the Func's bounds.
        bool is_valid;
    };
    // `may_be_unused` if the read happens whether or not its value is wanted, as in an arm of a select.
    Verdict judge(const Halide::Internal::Call &read, bool may_be_unused);
    // The Func being produced leaves some sites as they were.
    void note_undef();
    bool is_in_predicated_tail() const {
        return !producers_.empty() && producers_.back().has_predicated_tail;
    }
    bool is_producing(const std::string &func) const;

private:
    struct Producer {
        std::string name;
        bool computes_extra;
        // Its tail runs where even the Funcs inside its loops have not been computed.
        bool has_predicated_tail;
    };

    bool computes_extra(const Halide::Internal::Function &func) const;
    bool may_be_warming_up() const;

    const FuncsByName &funcs_;
    const FuncValueBounds &table_;
    // Every Func but the outputs.
    std::set<std::string> realized_;
    std::set<std::string> sliding_;
    std::vector<Producer> producers_;
    // For each Func that is ready, how many producers enclose its own.
    std::map<std::string, size_t> ready_at_;
    // Funcs that may have been computed from garbage, and those that may not have been computed at all.
    std::set<std::string> tainted_;
    std::set<std::string> incomplete_;
};

bool slides(const Halide::Internal::Function &func);

// Whether it is computed and stored in one inner loop, with this dimension left as a plain loop. Its
// region there may then shrink at run time to no harm.
bool is_staged(const Halide::Internal::Function &func, size_t dimension);

} // namespace boundsmith
