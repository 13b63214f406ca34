// What a run of a statement on terms finds.
#pragma once

#include "src/ir/places.h"
#include "verifier/statements/unknowns.h"

namespace boundsmith {

struct Limits {
    Num lo;
    Num hi;
    Cond defined = true;

    Cond contains(const Num &value) const { return lo <= value && value <= hi; }
};

using Area = std::vector<Limits>;

inline Cond contains(const Area &area, std::span<const Num> site) {
    Cond all = area.size() == site.size();
    for (size_t i = 0; i < area.size() && !all.is_false(); i++) {
        all = all && area[i].contains(site[i]);
    }
    return all;
}

struct Loop {
    std::string name;
    Num at;
    Num first;
    Num last;
    // Not parallel, vectorized or on a GPU.
    bool is_ordered;
    // No term that was made inside it has a lower number.
    TermId first_own;
    PathId outside;
};

// A point in a statement.
struct Position {
    PathId path = 0;
    // Those around it, from the outermost.
    std::vector<size_t> loops{};
    // In the statement's text.
    size_t order = 0;
};

// One allocation of a Func, or an output's buffers.
struct Storage {
    std::string func;
    Position start;
    TermId first_own = 0;
    // That its bounds do not overflow.
    Cond defined = true;
    // Empty for an output.
    Area region{};
    // Its dimensions, from the one that is densest.
    std::vector<size_t> order{};
    bool is_folded = false;
    std::vector<size_t> productions{};
    std::vector<size_t> accesses{};
};

struct Production {
    size_t storage;
    Position start;
    TermId first_own;
    // For each stage, the region that it is meant to leave right. Each lies in the one before. They are
    // hints: a wrong one can prove nothing false.
    std::vector<Area> meant{};
    // Whether an extern stage or the caller fills it.
    bool is_given = false;
    // Whether an extern stage reads it.
    bool is_handed_on = false;
    // Whether it is an extern stage that reads a buffer, and is given its whole allocation to fill.
    bool reads_for_its_allocation = false;
    std::vector<size_t> stores{};
    // That it takes no branch which only raises an error.
    Cond can_end = true;
    // Why a later pass may let it overwrite a value that is in use, if one may.
    std::string hazard{};
};

struct Access {
    static constexpr size_t none = SIZE_MAX;

    std::string func;
    // Empty for a Func's own allocation.
    std::string buffer;
    bool is_store = false;
    std::vector<Value> site;
    Area region;
    Position at;
    // That every promise which a split has made on the way is true, and that those of a part of the site are.
    Cond promises = true;
    Cond own_promises = true;
    // What is loaded or stored.
    Num value{};
    int element = 0;
    // The site as it was before any fold.
    std::vector<Num> point{};
    size_t storage = none;
    // The one that it is part of, or else the last before it.
    size_t production = none;
    bool is_in_its_production = false;
    size_t stage = 0;
    bool is_atomic = false;
    // What the compiler believes of a load's value.
    Limits believed{};
    bool has_beliefs = false;
    // Whether it makes that so by a clamp, where the value is an index.
    bool is_clamped = false;
    // The definition that makes it.
    Culprit maker{};

    // Not so for an input, or for the corner of a crop.
    bool has_storage() const { return storage != none; }
    bool has_production() const { return production != none; }
};

// Something that is said to hold wherever a path leads.
struct Assertion {
    // The error that a check raises, or the variable that is spoken of.
    std::string about;
    std::string func;
    Cond holds;
    PathId path;
};

struct Check {
    std::string error;
    // The texts that the error is given.
    std::vector<std::string> words;
    Cond holds;
    PathId path;
    // That path with this check as a premise. Zero if it is none.
    PathId passed;
};

struct UserPromise {
    // What is indexed, or else computed.
    std::string func;
    Value value;
    Limits limits;
    PathId path;
    // Those whose contents it rests on. If there are any, the run has taken it to be true.
    std::set<std::string> inputs;
    Culprit maker{};
};

struct Trace {
    std::vector<Loop> loops;
    std::vector<Storage> storages;
    std::vector<Production> productions;
    std::vector<Access> accesses;
    std::vector<Check> checks;
    // The compiler's own, of what no load takes part in. None is believed.
    std::vector<Assertion> promises;
    std::vector<UserPromise> user_promises;
    std::vector<Assertion> reduction_bounds;
    // What a bounds query sets each buffer's fields to, and the checks that come before it does.
    std::map<std::string, Num> answers;
    PathId answered_at = 0;
    std::set<TermId> wrapped_terms;
    std::set<TermId> assumed_divisors;
    bool has_extern_stage = false;
    bool has_a_cache = false;
    // Whether the engine has promised something of an index that is loaded, and comes of floats.
    bool believes_floats = false;
};

struct RunOptions {
    // Values for some symbols and loop variables, in place of unknowns.
    std::map<std::string, Num> pinned{};
    // The same for every read of some Funcs.
    std::map<std::string, Num> contents{};
    // A product that may overflow with sizes up to this wraps, as it does on real machines.
    std::optional<int> wraps_up_to{};
    // Whether to stop short of all stages.
    bool only_checks = false;
    // If the checks do not run, only those that a caller could make are premises.
    bool checks_run = true;
    // If not, an overflow that comes of data is assumed away too.
    bool data_can_overflow = true;
    // If not, an extern stage's bounds query leaves its output as it is.
    bool externs_can_enlarge = true;
};

} // namespace boundsmith
