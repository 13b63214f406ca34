// Runs a lowered statement once on terms. Each loop's variable is one unknown, which stands for any
// iteration.
#pragma once

#include "verifier/statements/unknowns.h"

namespace boundsmith {

struct Limits {
    Num lo;
    Num hi;
    Cond defined = true;

    Cond contains(const Num &value) const { return lo <= value && value <= hi; }
};

struct Access {
    std::string func;
    // Empty for a Func's own allocation.
    std::string buffer;
    bool is_store = false;
    std::vector<Value> site;
    std::vector<Limits> region;
    PathId path = 0;
    // That every promise which a split has made on the way is true.
    Cond promises = true;
    // What a store writes first.
    Num stored{};
};

// Something that is said to hold wherever a path leads.
struct Assertion {
    // The error that a check raises, or the variable that is spoken of.
    std::string about;
    std::string func;
    Cond holds;
    PathId path;
};

struct Allocation {
    std::string func;
    Cond defined;
    PathId path;
};

struct Trace {
    std::vector<Access> accesses;
    std::vector<Allocation> allocations;
    std::vector<Assertion> checks;
    // Those that no load takes part in, which are not believed.
    std::vector<Assertion> promises;
    std::vector<Assertion> reduction_bounds;
    // What a bounds query sets each buffer's fields to, and the checks that come before it does.
    std::map<std::string, Num> answers;
    PathId answered_at = 0;
    std::vector<Num> loops;
    // The terms that rest on the summary of a Func, and on an unsafe_promise_clamped.
    std::set<TermId> summaries;
    std::set<TermId> user_promises;
    std::set<TermId> wrapped_products;
    bool has_extern_stage = false;
};

struct RunOptions {
    // Values for some symbols and loop variables, in place of unknowns.
    std::map<std::string, Num> pinned{};
    // The same for every read of some Funcs.
    std::map<std::string, Num> contents{};
    // Whether an int32 product of two unknowns wraps, as it does on real machines.
    bool wraps_products = false;
    // Whether to stop short of all stages.
    bool only_checks = false;
};

Trace run_on_terms(const Halide::Internal::Stmt &stmt, Unknowns &unknowns, const RunOptions &options = {});

} // namespace boundsmith
