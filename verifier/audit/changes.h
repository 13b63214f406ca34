// How the answers of one Halide's analyses differ from those of another.
#pragma once

#include "verifier/audit/audit.h"

namespace boundsmith {

// From the gravest.
enum class Change : uint8_t {
    // Wrong on a shape on which it was right.
    unsound,
    // Halide throws an error or crashes on a shape that it used to answer.
    failing,
    // The answers differ, and it is not known whether the new one is right.
    undecided,
    // Wrong only if a cast to int32 or int64 overflows, which Halide holds that it never does.
    outside_contract,
    // Right on a shape on which it was wrong, and on all others too, or not.
    mended,
    partly_mended,
    // On a shape on which both are right.
    looser,
    tighter,
};

inline constexpr std::array change_names{
    "unsound", "failing", "undecided", "outside contract", "mended", "partly mended", "looser", "tighter"};

struct RuleChange {
    std::string op;
    Type type;
    Change change;
    std::optional<Counterexample> witness{};
    // Halide's, if it is failing.
    std::string error{};

    bool is_a_regression() const { return change == Change::unsound || change == Change::failing; }
};

struct Changes {
    // By operator, then by type. One pair may have changed in several ways.
    std::vector<RuleChange> found;
    // Pairs of operator and type: those that both Halides have, and those of them with any answer that
    // differs.
    size_t compared = 0;
    size_t differing = 0;
    // The operators and analyses that only one has.
    std::set<std::string> not_compared;
};

// Only answers that differ go to the solver, so a fault that both have is not reported.
Changes changes_since(const Stock &earlier, const AuditOptions &options, AnswerCache &cache);

} // namespace boundsmith
