// What is not known when a statement is run on terms, and what is known on the way to each point in it.
#pragma once

#include "verifier/eval/evaluator.h"

#include <set>

namespace boundsmith {

struct Unknown {
    enum class Kind : uint8_t {
        // A Param, or a field of a buffer.
        symbol,
        loop,
        input,
        // What a Func's storage holds.
        load,
        // The result of a call with no stated meaning.
        opaque,
    };
    Kind kind;
    // Of the symbol, the loop or what was read.
    std::string name;
    Type type;
    std::vector<Num> site{};

    bool is_field(std::string_view field) const;
    bool is_param() const;
};

// Ordinary integer arithmetic is ideal in these. Each says apart that it does not overflow.
struct PathFact {
    Cond holds;
    Cond defined = true;
    // One of the pipeline's run-time checks, and not a loop's range or a branch.
    bool is_check = false;
};

// The premises on the way to a point in a statement. Zero has none.
using PathId = size_t;

class Unknowns {
public:
    // The same term for the same key.
    Num named(const std::string &key, const Unknown &about);
    Num fresh(const Unknown &about);

    PathId extended(PathId path, const PathFact &premise);
    std::vector<PathFact> premises(PathId path) const;

    // Those that a term is built from.
    const std::vector<TermId> &in(TermId term);
    bool has(TermId term, Unknown::Kind kind);
    const Unknown &operator[](TermId unknown) const { return about_.at(unknown); }
    // That each unknown in a condition lies in its type, and that reads of one input at one site agree.
    Cond facts_about(Cond condition, bool with_reads);

    TermGraph graph;

private:
    std::map<TermId, Unknown> about_;
    std::map<std::string, Num> named_;
    std::map<TermId, std::vector<TermId>> inside_;
    std::vector<std::pair<PathId, PathFact>> paths_{{0, {true}}};
};

} // namespace boundsmith
