// What passes between `check` or `bisect` and the recorder inside each process of the user's command.
// Both are the same build, so it has no version.
#pragma once

#include "src/ir/places.h"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace boundsmith {

// Files in the folder that the recorder's variable names.
inline constexpr const char *orders_file = "orders";
inline constexpr const char *records_file = "records";
// Each lowering is a file of the first kind. One of the second has its pipeline, if Halide can save that, and
// one of the third its names and places.
inline constexpr const char *lowering_extension = ".lowering";
inline constexpr const char *pipeline_extension = ".hlpipe";
inline constexpr const char *places_extension = ".places";

struct Orders {
    enum class Depth : uint8_t {
        // Only which queries came.
        list,
        // Both engines answer. A claim is written out unless the simplifier shows that it holds ours.
        check,
        // The same for the queries in `explained`, and unless the two answers are written alike.
        explain,
        // No query is recorded, but each pipeline's lowering is.
        lowerings,
    };
    Depth depth = Depth::list;
    // Which engine answers, but for the `exceptions`.
    bool stock = true;
    std::set<uint64_t> exceptions;
    // Whose claims are judged.
    bool judges_stock = true;
    std::set<uint64_t> explained;
};

// That an expression lies between two bounds, in text that names nothing outside it. An empty bound is
// missing.
struct Obligation {
    struct Variable {
        enum class Role : uint8_t {
            // A size or a Param, or whatever the query's caller has bound.
            symbol,
            // A loop's variable, or one in the query's scope.
            ranged,
            // What a load or a call gives.
            read,
            // Both bounds are its value.
            let,
            // A bool whose upper bound is a condition, and which is true.
            guard,
        };
        Role role = Role::symbol;
        std::string name;
        std::string type;
        std::string lo;
        std::string hi;
        // What Halide calls a symbol.
        std::string source{};
    };
    // Each one's bounds name only those before it.
    std::vector<Variable> variables;
    std::string expr;
    std::string lo;
    std::string hi;
    // The other engine's.
    std::string other_lo;
    std::string other_hi;
    // Whether a witness may be false: some pure operation is left unknown, or two reads may be one.
    bool is_approximate = false;
    // The interval that it belongs to, in the record.
    size_t interval = 0;
    // The analysis that made the claim, unless that is the bounds of an expression.
    std::string analysis{};
};

// One interval of an answer.
struct ClaimedInterval {
    // As in "lut, dimension 0".
    std::string about;
    std::string func;
    std::string claimed;
    std::string other;
    bool is_bounded = false;
    bool is_other_bounded = false;
    // Inputs that the claimed bounds read.
    std::vector<std::string> lifted;
    // False for the bounds of a Func's value, or of a let, that reaches no index, no size and no condition on
    // an access.
    bool can_harm = true;
    SourceLine place{};
};

// The kind of a record that stands for a whole pass, which may be Halide's own or have the engine's repairs.
inline constexpr const char *pass_kind = "pass";

struct Record {
    // A hash of its content. The value bounds of a pipeline, its clamp pass, and the queries that need those
    // to be the engine's, are one unit and swap under its hash.
    uint64_t id = 0;
    uint64_t unit = 0;
    std::string kind;
    std::string pass;
    std::string func;
    // Only those that there is more to say about.
    std::vector<ClaimedInterval> intervals;
    std::vector<Obligation> obligations;
    // Whether the other engine is known to be tighter.
    bool is_looser = false;
    // Why it cannot be decided, if so.
    std::string obstacle;
    // For the clamp pass: the Funcs whose values become indices.
    std::vector<std::string> index_funcs;
    // Of its Func, or for the clamp pass of the first of those.
    SourceLine place{};
};

std::string to_line(const Orders &orders);
std::string to_line(const Record &record);
Orders orders_from(const std::string &line);
Record record_from(const std::string &line);

} // namespace boundsmith
