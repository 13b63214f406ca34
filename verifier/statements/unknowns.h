// What is not known when a statement is run on terms, and what is known on the way to each point in it.
#pragma once

#include "verifier/eval/evaluator.h"
#include "verifier/eval/supported.h"

#include <set>

namespace boundsmith {

struct Unknown {
    enum class Kind : uint8_t {
        // A Param, or a field of a buffer.
        symbol,
        loop,
        // Any lane of a vector.
        lane,
        input,
        // What a Func's storage holds.
        load,
        // The result of a call with no stated meaning, which is the same for the same operands.
        pure_call,
        // That of any other such call.
        opaque,
        // That of an operation which may be undefined, and then gives any value.
        result,
        // One that a proof brings in.
        choice,
    };
    Kind kind;
    // Of the symbol, the loop or what was read.
    std::string name;
    Type type;
    // Or a call's operands.
    std::vector<Num> site{};
    // A loop's holds only on the paths inside it.
    std::optional<Range> range{};
    // What a result is, and where.
    Num meaning{};
    Cond is_defined = false;
    // What tells it from others that have the same site.
    std::string key{};

    bool is_field(std::string_view field) const;
    bool is_param() const;
};

// Ordinary integer arithmetic is ideal in these. Each says apart that it does not overflow.
struct PathFact {
    Cond holds;
    Cond defined = true;
    // One of the pipeline's run-time checks, and not a loop's range or a branch.
    bool is_check = false;
    // If it is a check that bears on little else, what it is about: `true_term` for nothing in particular.
    TermId subject = no_term;
    // Whether it is one that a buffer is not too large, which multiplies sizes and strides.
    bool limits_a_size = false;
};

// The premises on the way to a point in a statement. Zero has none.
using PathId = size_t;

class Unknowns {
public:
    explicit Unknowns(Supported supported = {}) : supported_(std::move(supported)) {}

    // In words, those that a symbol has been held to.
    const std::set<std::string> &limits_used() const { return limits_used_; }

    // The same term for the same key and site.
    Num named(const std::string &key, Unknown about);
    Num fresh(const Unknown &about);
    Num symbol(const std::string &name, Type type = types::int32);
    // Every term that is made from now on has at least this number.
    TermId next_term() { return fresh({Unknown::Kind::choice, "", types::boolean}).term(); }

    PathId extended(PathId path, const PathFact &premise);
    PathId before(PathId path) const { return paths_.at(path).first; }
    const PathFact &last_fact(PathId path) const { return paths_.at(path).second; }
    // From the last. Those that `but_for` has too are left out.
    std::vector<PathFact> premises(PathId path, PathId but_for = 0) const;
    // That a run which has come to `from` goes on to `path`. Without checks, it may be stopped on the way.
    Cond leads(PathId from, PathId path, bool with_checks) const;
    bool is_on_the_way(PathId earlier, PathId path) const;

    // Those that a term is built from.
    const std::vector<TermId> &in(TermId term);
    // The same, with those that their sites and meanings are built from.
    std::vector<TermId> behind(TermId term);
    // Whether one of this kind is behind the term.
    bool has(TermId term, Unknown::Kind kind);
    bool has_data(TermId term) { return has(term, Unknown::Kind::input) || has(term, Unknown::Kind::load); }
    const Unknown &operator[](TermId unknown) const { return about_.at(unknown); }
    // That each unknown in a condition lies in its type. In full, also what results mean, and that reads of
    // one input at one site agree.
    Cond facts_about(Cond condition, bool in_full);

    TermGraph graph;

private:
    unsigned kinds_behind(TermId term);
    Cond reads_agree(std::span<const TermId> unknowns) const;

    Supported supported_;
    std::set<std::string> limits_used_;
    std::map<TermId, Unknown> about_;
    std::unordered_map<std::string, Num> named_;
    std::unordered_map<TermId, std::vector<TermId>> inside_;
    std::vector<unsigned> kinds_;
    std::vector<std::pair<PathId, PathFact>> paths_{{0, {true}}};
};

} // namespace boundsmith
